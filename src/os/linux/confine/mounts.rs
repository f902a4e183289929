//! The mounts that make exceptions inside what Landlock grants.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::CWD;
use rustix::io::Errno;
use rustix::mount::{self, MountFlags, MoveMountFlags, OpenTreeFlags};

use super::{Existing, read_only};
use crate::os::{Access, Confinement};

/// The mounts to make, in an order that puts a directory before all that is in it.
type MountTable<'a> = BTreeMap<&'a Path, Mount<'a>>;

#[derive(Default)]
pub struct Mounts<'a> {
    table: MountTable<'a>,
    /// These writable directories stay on the mounts that they are on.
    open: BTreeSet<&'a Path>,
    /// These lead to them, and their other entries become read-only.
    ways: BTreeSet<&'a Path>,
}

impl<'a> Mounts<'a> {
    /// A change to one of these paths calls for new mounts.
    pub fn paths(&self) -> impl Iterator<Item = &'a Path> {
        self.table.keys().chain(&self.ways).copied()
    }
}

#[derive(Clone, Copy)]
struct Mount<'a> {
    access: Access,
    is_directory: bool,
    place: Place<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place<'a> {
    Own,
    /// The path lies in a hidden directory, which has nothing to mount it on.
    InHidden,
    /// The path is covered with this directory.
    CoveredBy(&'a Path),
    /// The path is an entry of a covered directory.
    InCover,
}

pub fn plan<'a>(confinement: &'a Confinement, existing: &Existing<'a>) -> Mounts<'a> {
    let mut wanted: BTreeMap<&Path, Access> = confinement
        .paths
        .iter()
        .map(|(path, &access)| (path.as_path(), access))
        .collect();
    for path in confinement
        .protected
        .iter()
        .filter(|path| confinement.access(path) == Access::Write)
    {
        wanted.insert(path, Access::Read);
    }
    let is_granted = |socket: &Path| {
        confinement
            .sockets
            .iter()
            .any(|open| socket.starts_with(open) || open.starts_with(socket))
    };
    for socket in confinement
        .known_sockets
        .iter()
        .filter(|socket| !super::support().confines_sockets && !is_granted(socket))
    {
        wanted.insert(socket, Access::Hidden);
    }
    let cover = (confinement.cover_in_force())
        .filter(|it| [&it.path, &it.source].map(|it| existing.get(&**it)) == [Some(&true); 2]);
    if let Some(cover) = cover {
        wanted.insert(&cover.path, Access::Write);
        for path in &cover.shown {
            let holds = |access| {
                let mut inside = wanted.iter().filter(|(it, _)| it.starts_with(path));
                inside.any(|(it, &found)| found == access && existing.contains_key(it))
            };
            // Landlock cannot close a token below the cover, so only the caches beside it show.
            let access = match holds(Access::Hidden) && holds(Access::Write) {
                true => Access::Hidden,
                false => Access::Read,
            };
            wanted.entry(path).or_insert(access);
        }
    }
    wanted.retain(|path, _| existing.contains_key(path));

    let (mut table, mut open) = (MountTable::new(), BTreeSet::new());
    for (&path, &access) in &wanted {
        let mut above = path.ancestors().skip(1);
        let nearest = above
            .clone()
            .find_map(|above| Some((above, *wanted.get(above)?)));
        let outer = nearest.map_or(Access::Read, |(_, access)| access);
        let is_directory = existing.get(path) == Some(&true);
        // A device needs no mount, since it can be written on a read-only one.
        let stays_in_place = (access, outer) == (Access::Write, Access::Read)
            && !above.any(|above| table.contains_key(above))
            && !read_only::can_stand_apart(path);
        let place = match cover {
            Some(cover) if path == cover.path => Place::CoveredBy(&cover.source),
            Some(cover) if cover.shown.contains(path) => Place::InCover,
            // The entry that holds this is a job's own.
            Some(cover) if nearest.is_some_and(|(it, _)| it == cover.path) => continue,
            _ if outer == Access::Hidden => Place::InHidden,
            _ => Place::Own,
        };
        let is_of_cover = matches!(place, Place::CoveredBy(_) | Place::InCover);
        if (access == outer || stays_in_place) && !is_of_cover {
            open.extend((stays_in_place && is_directory).then_some(path));
            continue;
        }
        if let Some((root, Access::Write)) = nearest {
            // A mount point cannot be renamed, and so its contents cannot be swapped for others.
            for between in path.ancestors().skip(1).take_while(|&above| above != root) {
                table.entry(between).or_insert(Mount {
                    access: Access::Write,
                    is_directory: true,
                    place: Place::Own,
                });
            }
        }
        table.insert(
            path,
            Mount {
                access,
                is_directory,
                place,
            },
        );
    }
    let ways = read_only::ways_to(&open);
    Mounts { table, open, ways }
}

/// Makes the mounts. The caller must be in a new mount namespace, with the right to change it.
pub fn apply(Mounts { table, open, ways }: &Mounts<'_>) -> io::Result<()> {
    // Every source is taken before any mount can cover it.
    let sources: Vec<_> = table
        .iter()
        .map(|(path, mount)| source(path, *mount))
        .collect();
    read_only::cover(ways, |path| open.contains(path) || table.contains_key(path));
    let mut left_out: Vec<&Path> = Vec::new();
    let is_below = |list: &[&Path], path: &Path| list.iter().any(|it| path.starts_with(it));
    for ((path, mount), source) in table.iter().zip(sources) {
        if is_below(&left_out, path) {
            continue;
        }
        match source.and_then(|source| attach(path, *mount, source)) {
            // A job has put something else in its place, and only ever sees that.
            Err(_) if mount.place == Place::InCover => left_out.push(path),
            // It went away meanwhile.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => result.map_err(|error| {
                io::Error::other(format!("cannot mount on {}: {error}", path.display()))
            })?,
        }
    }
    let emptied = table.iter().filter(|(path, mount)| {
        mount.access == Access::Hidden
            && mount.is_directory
            && !is_below(&left_out, path)
            && path.exists()
    });
    for (path, _) in emptied {
        restrict(File::open(path)?, c"", libc::MOUNT_ATTR_RDONLY, 0)?;
    }
    Ok(())
}

fn source(path: &Path, mount: Mount<'_>) -> io::Result<Option<OwnedFd>> {
    let path = match mount.place {
        Place::CoveredBy(source) => source,
        _ => path,
    };
    let (path, attributes) = match mount.access {
        Access::Hidden if mount.is_directory => return Ok(None),
        // A device on a mount without devices cannot be opened, even by root.
        Access::Hidden => (
            Path::new("/dev/null"),
            libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NODEV,
        ),
        Access::Read => (path, libc::MOUNT_ATTR_RDONLY),
        Access::Write => (path, 0),
    };
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE
        | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
    let tree = mount::open_tree(CWD, path, flags)?;
    if attributes != 0 {
        restrict(&tree, c"", attributes, libc::AT_RECURSIVE)?;
    }
    Ok(Some(tree))
}

fn attach(path: &Path, mount: Mount<'_>, source: Option<OwnedFd>) -> io::Result<()> {
    if mount.place == Place::InCover {
        // Jobs write this directory, and none of these calls follows a link that one has left.
        let _ = match mount.is_directory {
            true => fs::create_dir(path),
            false => File::create_new(path).map(drop),
        };
        if path.symlink_metadata()?.is_symlink() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
    }
    if mount.place == Place::InHidden {
        fs::create_dir_all(
            path.parent()
                .filter(|_| !mount.is_directory)
                .unwrap_or(path),
        )?;
        if !mount.is_directory {
            File::create(path)?;
        }
    }
    Ok(match source {
        Some(tree) => {
            mount::move_mount(tree, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
        }
        None => mount::mount(
            "oarlock",
            path,
            "tmpfs",
            MountFlags::NOSUID | MountFlags::NODEV,
            c"mode=0111,size=4k",
        ),
    }?)
}

pub fn restrict(start: impl AsFd, path: &CStr, attributes: u64, flags: i32) -> Result<(), Errno> {
    let change = libc::mount_attr {
        attr_set: attributes,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the path is a C string, and the size is that of the structure given.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            start.as_fd().as_raw_fd(),
            path.as_ptr(),
            libc::AT_EMPTY_PATH | flags,
            &raw const change,
            size_of_val(&change),
        )
    };
    crate::os::linux::checked(result).map(drop)
}
