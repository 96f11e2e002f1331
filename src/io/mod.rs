//! Readers for meshes (PLY, OBJ, OFF, STL), for animations, and for files of queries (CSV).
//! A [`Rewriter`] puts new positions into a mesh file.
//!
//! A file is read whole and may hold up to 2 GiB. `docs/cli.md` describes the formats.
//!
//! ```
//! let mesh = ccd::io::read_triangulated("examples/data/start.obj")?;
//! assert_eq!(mesh.triangles().len(), 12);
//! # Ok::<(), ccd::io::Error>(())
//! ```

mod animation;
mod animation_frame;
mod cases;
mod error;
mod flips;
mod fractions;
mod layout;
mod listing;
mod matching;
mod mesh_file;
mod meshes;
mod obj;
mod off;
mod outline;
mod ply;
mod ply_header;
mod ply_values;
mod polygons;
mod queries;
mod query_record;
mod rewriter;
mod stl;
mod table;
mod text;
mod weld;

pub use animation::Animation;
pub use animation_frame::AnimationFrame;
pub use error::Error;
pub use mesh_file::MeshFile;
pub use meshes::{is_mesh_name, read_mesh, read_triangulated};
pub use queries::read_queries;
pub use query_record::QueryRecord;
pub use rewriter::Rewriter;
