"""Rust, Go, Java and C."""

from workflows.workflow import Call, Workflow

HELLO = '#include <stdio.h>\nint main(void) { puts("42"); }\n'

# Debian's repository has one version of each plugin, and its directory has that name.
POM = """
version() { ls /usr/share/maven-repo/org/apache/maven/plugins/maven-$1-plugin | grep -m1 '^[0-9]'; }
{
echo '<project><modelVersion>4.0.0</modelVersion>
<groupId>demo</groupId><artifactId>demo</artifactId><version>1</version>
<properties><maven.compiler.release>11</maven.compiler.release></properties><build><plugins>'
for p in resources compiler jar install; do
    echo "<plugin><artifactId>maven-$p-plugin</artifactId><version>$(version $p)</version></plugin>"
done
echo '</plugins></build></project>'
} > pom.xml
"""

WORKFLOWS = [
    Workflow(
        "cargo",
        ["cargo init --name demo", "cargo run > out", "cargo test"],
        needs="cargo",
        varying=[".rustc_info.json"],
        ignored=["target/debug/*/*"],
    ),
    Workflow(
        "cargo-git-dependency",
        ["cargo add answer --git file://@HOME@/answer", "cargo check"],
        needs="cargo",
        files={
            "Cargo.toml": '[package]\nname = "demo"\nedition = "2021"\n',
            "src/lib.rs": "pub use answer::VALUE;\n",
            "../../answer/Cargo.toml": '[package]\nname = "answer"\nversion = "1.0.0"\n',
            "../../answer/src/lib.rs": "pub const VALUE: u8 = 42;\n",
        },
        setup="cd ~/answer && git init -q && git add -A && git commit -qm answer",
        varying=[".rustc_info.json"],
        ignored=["target/debug/*/*"],
    ),
    Workflow(
        "go",
        ["go mod init example.com/demo && gofmt -w .", "go build -o demo . && ./demo 2> out"],
        needs="go",
        files={"main.go": "package main\nfunc main() { println( 42 ) }\n"},
        ignored=[".config/go/telemetry"],
    ),
    Workflow(
        "go-module-download",
        [
            "GOPROXY=file://@HOME@/proxy go get example.com/answer@v1.0.0",
            "go mod vendor && go mod verify",
        ],
        needs="go python3",
        files={
            "go.mod": "module example.com/demo\ngo 1.19\n",
            "demo.go": 'package demo\nimport _ "example.com/answer"\n',
            "../../module/example.com/answer@v1.0.0/answer.go": "package answer\n",
            "../../proxy/example.com/answer/@v/v1.0.0.mod": "module example.com/answer\n",
            "../../proxy/example.com/answer/@v/v1.0.0.info": '{"Version": "v1.0.0"}',
        },
        setup="cd ~/module && python3 -c \"import sys, zipfile; zipfile.ZipFile(sys.argv[1], 'w')"
        '.write(sys.argv[2])" ~/proxy/example.com/answer/@v/v1.0.0.zip example.com/*/answer.go',
        varying=["v1.0.0.zip"],
        ignored=[".config/go/telemetry"],
    ),
    Workflow(
        "maven",
        ["mvn --batch-mode --quiet compile jar:jar install:install", "java -cp target/*.jar Main"],
        needs="mvn javac",
        files={
            "src/main/java/Main.java": "class Main { public static void main(String[] a) {} }\n",
            # Java takes the home from the list of users, not from HOME.
            ".mvn/jvm.config": "-Duser.home=@HOME@ -XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
            "../../.m2/settings.xml": "<settings><mirrors><mirror><id>debian</id><mirrorOf>*"
            "</mirrorOf><url>file:///usr/share/maven-repo</url></mirror></mirrors></settings>\n",
        },
        setup=POM,
        varying=[
            "demo-1.jar",
            "*.properties",
            "*.repositories",
            "maven-metadata*",
            "*.lastUpdated",
        ],
    ),
    Workflow(
        "make",
        ["make -j2 && ./hello > out", "make clean", Call("make missing", status=2)],
        needs="make cc",
        files={"hello.c": HELLO, "Makefile": "hello: hello.o\nclean:\n\trm -f *.o\n"},
        quick=True,
    ),
    Workflow(
        "cmake-with-ccache",
        [
            "cmake -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache && cmake --build build",
            "cmake --build build --clean-first && ctest --test-dir build",
            "ccache --print-stats | grep direct_cache_hit > hits",
        ],
        needs="cmake ccache make cc",
        files={
            "hello.c": HELLO,
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n"
            "add_executable(hello hello.c)\nenable_testing()\nadd_test(NAME runs COMMAND hello)\n",
        },
        setup="touch -d 2020-01-01 hello.c",
        varying=["CMakeConfigureLog.yaml", "Testing/*"],
    ),
]
