//! Readers for meshes (PLY, OBJ) and for files of queries (CSV).
//!
//! A file is read whole and may hold up to 2 GiB. `docs/cli.md` describes the formats.
//!
//! ```
//! let mesh = ccd::io::read_mesh("examples/data/start.obj")?;
//! assert_eq!(mesh.triangles().len(), 12);
//! # Ok::<(), ccd::io::Error>(())
//! ```

mod cases;
mod error;
mod fractions;
mod mesh_file;
mod meshes;
mod obj;
mod ply;
mod ply_values;
mod queries;
mod query_record;
mod table;
mod text;

pub use error::Error;
pub use mesh_file::MeshFile;
pub use meshes::read_mesh;
pub use queries::read_queries;
pub use query_record::QueryRecord;
