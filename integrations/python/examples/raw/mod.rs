//! Reads the arrays that a benchmark has written with NumPy's `tofile`.

use std::path::Path;

pub fn rows<Row: bytemuck::Pod>(folder: &Path, name: &str) -> std::io::Result<Vec<Row>> {
    let bytes = std::fs::read(folder.join(name))?;
    let rows = bytes.chunks_exact(size_of::<Row>());
    Ok(rows.map(bytemuck::pod_read_unaligned).collect())
}
