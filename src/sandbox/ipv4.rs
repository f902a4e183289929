//! Keeps runtimes to addresses that macOS's sandbox can name.
//!
//! The JVM and .NET reach `127.0.0.1` as `::ffff:127.0.0.1`. A profile's `localhost` does not match
//! that, and the only other host that a profile can name is every host.

use crate::os::{Family, Network};

const JAVA: &str = "JAVA_TOOL_OPTIONS";
const JAVA_OPTION: &str = "-Djava.net.preferIPv4Stack=true";
const DOTNET: &str = "DOTNET_SYSTEM_NET_DISABLEIPV6";

/// Gives the variables to add to a command that has those `given`, of which the last one counts.
pub fn ipv4_variables<'a>(
    family: Family,
    network: Option<Network>,
    given: impl Iterator<Item = &'a (String, String)> + Clone,
) -> Vec<(String, String)> {
    if family != Family::MacOs || !matches!(network, Some(Network::Loopback | Network::Listed)) {
        return Vec::new();
    }
    // The user's own options come last, and so win.
    let own = |wanted: &str| given.clone().filter(|(name, _)| name == wanted).last();
    let options = match own(JAVA) {
        Some((_, own)) => format!("{JAVA_OPTION} {own}"),
        None => JAVA_OPTION.into(),
    };
    vec![
        (JAVA.into(), options),
        (DOTNET.into(), own(DOTNET).map_or("1", |it| &it.1).into()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_job_that_macos_keeps_to_the_loopback_gets_them() {
        let given = [(JAVA.to_owned(), "-Xmx1g".to_owned())];
        let added = |family, network| ipv4_variables(family, network, given.iter());
        for network in [Network::Loopback, Network::Listed] {
            let variables = added(Family::MacOs, Some(network));
            assert_eq!(variables[0].1, "-Djava.net.preferIPv4Stack=true -Xmx1g");
            assert_eq!(variables[1], (DOTNET.into(), "1".into()));
            assert_eq!(added(Family::Unix, Some(network)), []);
        }
        for network in [None, Some(Network::On), Some(Network::Off)] {
            assert_eq!(added(Family::MacOs, network), []);
        }
    }
}
