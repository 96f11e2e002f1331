//! The files of each part of a scene, which are read side by side.

use std::path::PathBuf;
use std::rc::Rc;

use ccd::io::Animation;

use crate::Result;
use crate::assembly::Assembly;

#[derive(clap::Args, Clone, Copy)]
pub struct Cleaning {
    /// Join vertices of one file that coincide in every frame
    #[arg(long)]
    weld: bool,
    /// Leave out vertices that no face, line or point uses
    #[arg(long)]
    drop_unused: bool,
}

pub struct Parts {
    /// The frames of each part. A part has either as many as the scene, or one, and then stands still.
    pub files: Vec<Vec<PathBuf>>,
    pub names_files: bool,
    pub cleaning: Cleaning,
}

impl Parts {
    pub fn frame_count(&self) -> usize {
        self.files.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Reads one frame at a time. `configure` chooses how each part's frames are triangulated.
    pub fn read(
        &self,
        configure: fn(Animation) -> Animation,
    ) -> impl Iterator<Item = Result<Assembly>> + use<> {
        let Cleaning { weld, drop_unused } = self.cleaning;
        let open = |files| configure(Animation::new(files).weld(weld).drop_unused(drop_unused));
        let mut animations = Vec::from_iter(self.files.iter().map(|files| (open(files), None)));
        let names_files = self.names_files;
        (0..self.frame_count()).map(move |_| {
            let mut parts = Vec::new();
            for (animation, latest) in &mut animations {
                if let Some(frame) = animation.next() {
                    *latest = Some(Rc::new(frame?));
                }
                parts.extend(latest.clone());
            }
            Assembly::new(parts, names_files)
        })
    }
}
