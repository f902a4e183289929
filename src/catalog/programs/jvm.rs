//! These rows describe the Java virtual machine and its build tools.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["java"],
        footprint: &Footprint {
            variables: &["CLASSPATH"],
            variable_prefixes: &["JAVA_", "JDK_", "SDKMAN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["mvn", "mvnw"],
        destroys: &[database("** flyway:clean|liquibase:dropAll")],
        role: Role::Subcommands,
        valued: &["-f", "-s", "-P", "-pl"],
        publishes: &["deploy"],
        footprint: &Footprint {
            caches: &["~/.m2/repository", "~/.m2/wrapper"],
            settings: &["~/.m2/settings.xml", "~/.mavenrc"],
            token_files: &["~/.m2/settings.xml", "~/.m2/settings-security.xml"],
            variables: &["M2_HOME"],
            variable_prefixes: &["MAVEN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["gradle", "gradlew"],
        destroys: &[database("** flywayClean|*:flywayClean|dropAll|liquibaseDropAll").unless("-m")],
        role: Role::Subcommands,
        valued: &["-p", "-b"],
        publishes: &["publish"],
        footprint: &Footprint {
            caches: &["$GRADLE_USER_HOME/caches", "$GRADLE_USER_HOME/wrapper",
                "$GRADLE_USER_HOME/daemon", "$GRADLE_USER_HOME/native", "$GRADLE_USER_HOME/jdks",
                "$GRADLE_USER_HOME/notifications", "$GRADLE_USER_HOME/workers",
                "$GRADLE_USER_HOME/.tmp"],
            settings: &["$GRADLE_USER_HOME/gradle.properties", "$GRADLE_USER_HOME/init.gradle",
                "$GRADLE_USER_HOME/init.gradle.kts", "$GRADLE_USER_HOME/init.d"],
            token_files: &["$GRADLE_USER_HOME/gradle.properties"],
            places: &[("GRADLE_USER_HOME", Some("~/.gradle"))],
            variable_prefixes: &["GRADLE_", "ANDROID_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["scala"],
        interpreter: Some(&Interpreter { code_options: &["-e", "--eval", "--rpc-eval"],
            valued: &["-e", "-r", "-S"] }),
        ..PLAIN
    },
    Program {
        names: &["kotlin"],
        interpreter: Some(&Interpreter { code_options: &["-e", "--eval", "--rpc-eval"],
            valued: &["-e", "-r", "-S"] }),
        footprint: &Footprint {
            optional_caches: &["~/.konan", "$XDG_DATA_HOME/kotlin/daemon"],
            variable_prefixes: &["KOTLIN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["jenv"],
        runs: &[Runs { under: &[&["exec"]], operands: Operands::Command(0), ..Runs::NOTHING }],
        set_up: &["init", "virtualenv-init", "-", "--path", "bash", "zsh"],
        ..PLAIN
    },
    Program {
        names: &["sbt"],
        footprint: &Footprint {
            caches: &["~/.sbt/boot", "~/.ivy2", "$COURSIER_CACHE"],
            optional_caches: &["~/.sbt/1.0/zinc", "~/.sbt/1.0/staging"],
            secret_files: &["~/.ivy2/.credentials"],
            places: &[("COURSIER_CACHE", None)],
            variable_prefixes: &["SBT_", "COURSIER_"],
            shared_caches: &["coursier"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["lein", "clojure"],
        footprint: &Footprint {
            caches: &["~/.m2/repository", "$GITLIBS"],
            places: &[("GITLIBS", Some("~/.gitlibs"))],
            variable_prefixes: &["LEIN_", "CLJ_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
