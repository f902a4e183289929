//! Creates the places that a layout counts on. Resolving a layout only lists them, so that judging
//! a command changes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use super::trail::real;
use super::{Layout, Surroundings};
use crate::os;

/// A place that the kernel can open or close to a job only once it exists.
#[derive(Clone, Debug)]
pub struct MissingPlace {
    path: PathBuf,
    shape: PlaceShape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceShape {
    Directory,
    PrivateDirectory,
    File,
}

impl MissingPlace {
    /// Returns whether the place is there afterwards.
    fn create(&self) -> bool {
        let path = &self.path;
        // A link that was made since the layout was resolved would lead somewhere else.
        if real(path) != *path {
            return false;
        }
        let created = match self.shape {
            PlaceShape::Directory => fs::create_dir_all(path),
            PlaceShape::PrivateDirectory => os::create_private_dir(path),
            PlaceShape::File => (path.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::File::create_new(path).map(drop)),
        };
        created.is_ok() || path.exists()
    }
}

impl Layout {
    /// Creates the state directory, the jobs' temporary directory, oarlock's configuration
    /// directory and the caches of installed tools. A job's start is the only time to call this.
    ///
    /// # Errors
    /// The directories in which something could not be created. A layout that is resolved with
    /// them as [`Surroundings::unusable`] does without them.
    pub fn prepare(&self) -> Result<(), Vec<PathBuf>> {
        // What does not exist cannot be hidden, and a job could then make it.
        let _ = os::create_private_dir(&self.state_dir);
        let failed = self.missing.iter().filter(|place| !place.create());
        let failed = failed.map(|place| &place.path);
        let unclaimed = (self.private_temp.iter()).filter(|path| !self.temp_lock.claim(path));
        let parents = failed.chain(unclaimed).filter_map(|path| path.parent());
        let unusable: Vec<PathBuf> = parents.map(Path::to_owned).collect();
        self.own_cache.as_ref().inspect(|own| own.link());
        match unusable.is_empty() {
            true => Ok(()),
            false => Err(unusable),
        }
    }

    /// Returns whether a real path is missing now, but will be there when a job starts.
    pub fn will_create(&self, path: &Path) -> bool {
        let places = self.missing.iter().map(|place| &place.path);
        let mut places = places.chain(&self.private_temp).chain([&self.state_dir]);
        places.any(|place| place.starts_with(path)) && can_create(path)
    }

    /// Lists a missing place for [`Self::prepare`]. Returns false if it could not be created.
    pub(super) fn create_later(
        &mut self,
        path: &Path,
        shape: PlaceShape,
        around: &Surroundings<'_>,
    ) -> bool {
        let is_possible = around.may_use(path) && can_create(path);
        if is_possible {
            let path = path.to_owned();
            self.missing.push(MissingPlace { path, shape });
        }
        is_possible
    }
}

/// Returns whether a path is missing, and the nearest directory above it takes new entries.
pub fn can_create(path: &Path) -> bool {
    let nearest = path.ancestors().find(|it| it.symlink_metadata().is_ok());
    nearest.is_some_and(|above| above != path && above.is_dir() && os::is_writable(above))
}
