//! What each guard rests on, and what to do where that is missing.

use crate::os;
use crate::sandbox::{self, Mode, Settings};

const UNEXPECTED: &str = "The kernel has what this needs, so please report it. If commands cannot \
    start, `--sandbox off` runs them unconfined.";

#[derive(Clone, Copy)]
pub enum Layer {
    Landlock,
    Seccomp,
    Namespaces,
    SignalScope,
    SocketRules,
    Gateway,
}

pub fn fix(layer: Layer, settings: &Settings) -> String {
    let support = os::support();
    let text = match layer {
        _ if settings.mode == Mode::Off => {
            "The sandbox is off. Remove `--sandbox off`, or that mode in config.toml."
        }
        #[cfg(target_os = "macos")]
        _ if !support.is_working() => &format!(
            "Run oarlock outside any other sandbox, since macOS does not nest them ({}).",
            os::why_no_sandbox().unwrap_or_default()
        ),
        Layer::Namespaces | Layer::Gateway if cfg!(target_os = "macos") => UNEXPECTED,
        Layer::Gateway if sandbox::is_nested(&|name| std::env::var(name).ok()) => {
            "This is a job of another oarlock, and only the outer one can keep a list of hosts. Give \
             that one `--network listed`."
        }
        Layer::Gateway if !os::can_list_hosts() => {
            "Use Linux 5.15 or later, with Landlock and seccomp filters on, outside any other oarlock."
        }
        Layer::Gateway => {
            "oarlock must be able to pause a job's calls and copy its sockets. WSL 2 and some \
             sandboxes hold the one seccomp listener that a process can have: use a virtual machine, \
             or run outside that sandbox. In a container, allow pidfd_getfd, as `--cap-add SYS_PTRACE` \
             does. `kernel.yama.ptrace_scope` must be 0 or 1."
        }
        Layer::Landlock if !support.confines_files => {
            "Use Linux 5.15 or later, with `landlock` in its `lsm=` boot option. In a container, \
             the seccomp profile must allow the landlock_* calls."
        }
        Layer::Seccomp if !support.filters_calls => {
            "Use a kernel with seccomp filters, on x86-64, AArch64 or RISC-V. In a container, the \
             seccomp profile must allow the seccomp call."
        }
        Layer::SignalScope if !support.scopes_signals => {
            "Use Linux 6.12 or later, with Landlock on."
        }
        Layer::SocketRules if !support.confines_sockets => {
            "Use a kernel with Landlock version 9 or later. Until then only well-known sockets \
             are masked, and only where there are namespaces."
        }
        Layer::Namespaces if !settings.uses_namespaces => {
            "Namespaces are switched off under [sandbox] in config.toml. Remove that key."
        }
        Layer::Namespaces if !os::has_namespaces() && os::apparmor_restricts_namespaces() => {
            "AppArmor withholds user namespaces. Give oarlock a profile with the `userns` rule, or \
             run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        }
        Layer::Namespaces if !os::has_namespaces() => {
            "Allow user namespaces: `user.max_user_namespaces` must be above 0, and a container's \
             seccomp profile must allow clone, unshare and mount. Another sandbox may withhold them."
        }
        _ => UNEXPECTED,
    };
    text.to_owned()
}
