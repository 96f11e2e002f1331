mod bernstein;
mod integers;
mod roots;
mod running_bounds;
mod short;
mod wide;
