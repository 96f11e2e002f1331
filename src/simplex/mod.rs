//! Whether two triangles, edges or points of one frame intersect: a float filter and the exact test.

mod crossing;
mod exact;
mod separate;
#[cfg(test)]
mod tests;

pub(crate) use exact::simplices_intersect;
pub(crate) use separate::triage;
