//! Knowing the disks that other machines change, which no event tells of.

use std::path::{Component, Path, PathBuf, Prefix};

/// As Linux and macOS name them. `9p` and `drvfs` are Windows' drives in WSL.
const SHARED_KINDS: [&str; 17] = [
    "9p",
    "afpfs",
    "afs",
    "ceph",
    "cifs",
    "drvfs",
    "fakeowner",
    "gfs2",
    "lustre",
    "macfuse",
    "nfs",
    "nfs4",
    "smb3",
    "smbfs",
    "vboxsf",
    "virtiofs",
    "webdav",
];

struct Mount {
    point: PathBuf,
    kind: String,
}

/// Whether any part of the folders lies on such a disk.
pub(super) fn may_miss_edits(folders: &[&Path]) -> bool {
    let mounts = mounts();
    folders.iter().any(|folder| is_windows_share(folder) || is_shared(&mounts, folder))
}

fn is_shared(mounts: &[Mount], folder: &Path) -> bool {
    // Of two at one point, the later hides the earlier.
    let around = mounts.iter().filter(|mount| folder.starts_with(&mount.point));
    let innermost = around.max_by_key(|mount| mount.point.as_os_str().len());
    let inside =
        mounts.iter().filter(|mount| mount.point.starts_with(folder) && mount.point != folder);
    // `fuseblk` is a local disk. Any other FUSE may be sshfs or the like.
    let is_shared_kind =
        |kind: &str| SHARED_KINDS.contains(&kind) || kind.split('.').next() == Some("fuse");
    innermost.into_iter().chain(inside).any(|mount| is_shared_kind(&mount.kind))
}

/// Such as `\\wsl.localhost\…`. A root has no mapped drive letter in it any more.
fn is_windows_share(folder: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = folder.components().next() else { return false };
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
}

fn mounts() -> Vec<Mount> {
    if cfg!(target_os = "macos") {
        let table = std::process::Command::new("/sbin/mount").output().map(|it| it.stdout);
        return of_macos(&String::from_utf8_lossy(&table.unwrap_or_default()));
    }
    of_linux(&String::from_utf8_lossy(&std::fs::read("/proc/self/mounts").unwrap_or_default()))
}

fn of_linux(table: &str) -> Vec<Mount> {
    let mount = |line: &str| {
        let mut words = line.split(' ').skip(1);
        let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
        let point =
            escapes.iter().fold(words.next()?.to_owned(), |it, (from, to)| it.replace(from, to));
        Some(Mount { point: point.into(), kind: words.next()?.into() })
    };
    table.lines().filter_map(mount).collect()
}

fn of_macos(table: &str) -> Vec<Mount> {
    let mount = |line: &str| {
        let (point, options) = line.split_once(" on ")?.1.rsplit_once(" (")?;
        Some(Mount { point: point.into(), kind: options.split([',', ')']).next()?.into() })
    };
    table.lines().filter_map(mount).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_on_or_around_a_shared_disk_is_known() {
        let linux = of_linux(
            "/dev/sda1 / ext4 rw 0 0\n\
             C:\\134 /mnt/c 9p rw,aname=drvfs 0 0\n\
             server:/export /home/our\\040notes nfs4 rw 0 0\n\
             tmpfs /home/our\\040notes/local tmpfs rw 0 0\n\
             host: /srv/wiki/remote fuse.sshfs rw 0 0\n\
             /dev/sdb1 /media/stick fuseblk rw 0 0\n",
        );
        let shared = ["/mnt/c/Users/wiki", "/home/our notes/wiki", "/srv/wiki"];
        let local = ["/mnt/cd", "/home/our notes/local/wiki", "/media/stick", "/srv/other"];
        assert_eq!(shared.map(|it| is_shared(&linux, Path::new(it))), [true; 3]);
        assert_eq!(local.map(|it| is_shared(&linux, Path::new(it))), [false; 4]);

        let macos = of_macos(
            "/dev/disk3s1 on / (apfs, sealed, local)\n//me@nas/a on /Volumes/a (1) (smbfs, nodev)\n",
        );
        let folders = ["/Volumes/a (1)/wiki", "/Users/me/wiki"];
        assert_eq!(folders.map(|it| is_shared(&macos, Path::new(it))), [true, false]);
    }
}
