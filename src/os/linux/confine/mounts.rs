//! The mounts that make exceptions inside what Landlock grants.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::CWD;
use rustix::mount::{self, MountFlags, MoveMountFlags, OpenTreeFlags};

use super::Existing;
use crate::os::{Access, Confinement};

/// The mounts to make, in an order that puts a directory before all that is in it.
pub type MountTable<'a> = BTreeMap<&'a Path, Mount>;

#[derive(Clone, Copy)]
pub struct Mount {
    access: Access,
    is_directory: bool,
    /// The path lies in a hidden directory, which has nothing to mount it on.
    needs_place: bool,
}

pub fn table<'a>(confinement: &'a Confinement, existing: &Existing<'a>) -> MountTable<'a> {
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
    wanted.retain(|path, _| existing.contains_key(path));

    let mut table = MountTable::new();
    for (&path, &access) in &wanted {
        let mut above = path.ancestors().skip(1);
        let nearest = above
            .clone()
            .find_map(|above| Some((above, *wanted.get(above)?)));
        let outer = nearest.map_or(Access::Read, |(_, access)| access);
        // Where no mount above has taken writing away, Landlock's grant is enough.
        let is_left_to_landlock = (access, outer) == (Access::Write, Access::Read)
            && !above.any(|above| table.contains_key(above));
        if access == outer || is_left_to_landlock {
            continue;
        }
        if let Some((root, Access::Write)) = nearest {
            // A mount point cannot be renamed, and so its contents cannot be swapped for others.
            for between in path.ancestors().skip(1).take_while(|&above| above != root) {
                table.insert(
                    between,
                    Mount {
                        access: Access::Write,
                        is_directory: true,
                        needs_place: false,
                    },
                );
            }
        }
        let is_directory = existing.get(path) == Some(&true);
        table.insert(
            path,
            Mount {
                access,
                is_directory,
                needs_place: outer == Access::Hidden,
            },
        );
    }
    table
}

/// Makes the mounts. The caller must be in a new mount namespace, with the right to change it.
pub fn apply(table: &MountTable<'_>) -> io::Result<()> {
    // Every source is taken before any mount can cover it.
    let sources: Vec<_> = table
        .iter()
        .map(|(path, mount)| source(path, *mount))
        .collect();
    for ((path, mount), source) in table.iter().zip(sources) {
        match source.and_then(|source| attach(path, *mount, source)) {
            // It went away meanwhile.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => result.map_err(|error| {
                io::Error::other(format!("cannot mount on {}: {error}", path.display()))
            })?,
        }
    }
    let emptied = table.iter().filter(|(path, mount)| {
        mount.access == Access::Hidden && mount.is_directory && path.exists()
    });
    for (path, _) in emptied {
        restrict(&File::open(path)?.into(), libc::MOUNT_ATTR_RDONLY, 0)?;
    }
    Ok(())
}

fn source(path: &Path, mount: Mount) -> io::Result<Option<OwnedFd>> {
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
        restrict(&tree, attributes, libc::AT_RECURSIVE)?;
    }
    Ok(Some(tree))
}

fn attach(path: &Path, mount: Mount, source: Option<OwnedFd>) -> io::Result<()> {
    if mount.needs_place {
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

fn restrict(tree: &OwnedFd, attributes: u64, flags: i32) -> io::Result<()> {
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
            tree.as_raw_fd(),
            c"".as_ptr(),
            libc::AT_EMPTY_PATH | flags,
            &raw const change,
            size_of_val(&change),
        )
    };
    Ok(crate::os::linux::checked(result).map(drop)?)
}
