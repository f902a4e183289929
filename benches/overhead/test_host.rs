//! The parts that copies of the benchmark play in a network namespace: a host with its resolver, and a client.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, ResourceRecord, TYPE};

use crate::Result;
use crate::scratch::{Scratch, capture};
use crate::server::peak_memory;
use crate::timing::{interleave, median};

pub const FLAG: &str = "--test-host";
const NAME: &str = "files.bench.test";
const ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 1);
const CLOSING_PORT: u16 = 8001;
const SENDING_PORT: u16 = 8002;
const HOLDING_PORT: u16 = 8003;
const CHUNK_BYTES: usize = 1_000_000;
const CHUNKS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Measured {
    /// These are for connecting by name and by address, and for a download: as a job, and directly.
    pub times: [(Duration, Duration); 3],
    pub memory: u64,
}

/// Gives a script that furnishes new namespaces, so that no lookup leaves them, and runs its arguments.
pub fn set_up() -> String {
    format!(
        r#"PATH=$PATH:/usr/sbin:/sbin
        ip link set lo up
        ip address add {ADDRESS}/32 dev lo
        echo 'nameserver {ADDRESS}' > resolv.conf
        echo 'hosts: files dns' > nsswitch.conf
        mount --bind resolv.conf /etc/resolv.conf
        if [ -e /etc/nsswitch.conf ]; then mount --bind nsswitch.conf /etc/nsswitch.conf; fi
        if [ -d /run/nscd ]; then mount -t tmpfs none /run/nscd; fi
        ulimit -n 4096
        exec "$@""#
    )
}

pub fn play(part: &str) -> Result<()> {
    let figure = match part {
        "host" => serde_json::to_string(&host()?)?,
        "name" => connect(NAME)?.as_nanos().to_string(),
        "address" => connect(&ADDRESS.to_string())?.as_nanos().to_string(),
        "download" => download()?.as_nanos().to_string(),
        "hold" => hold()?.to_string(),
        _ => return Err(format!("there is no part {part:?}").into()),
    };
    println!("{figure}");
    Ok(())
}

fn host() -> Result<Measured> {
    let resolver = UdpSocket::bind((ADDRESS, 53))?;
    thread::spawn(move || while resolve(&resolver).is_ok() {});
    serve(CLOSING_PORT, drop)?;
    let chunk = vec![0; CHUNK_BYTES];
    serve(SENDING_PORT, move |mut it| {
        drop((0..CHUNKS).try_for_each(|_| it.write_all(&chunk)))
    })?;
    let mut held = Vec::new();
    serve(HOLDING_PORT, move |it| held.push(it))?;

    let scratch = Scratch::new()?;
    let client = scratch.workspace().join("client");
    std::fs::copy(std::env::current_exe()?, &client)?;
    let job = |part: &str| {
        // The address is not listed while the name is tried, or it would let the name through.
        let host = if part == "address" {
            ADDRESS.to_string()
        } else {
            NAME.into()
        };
        scratch.configure(&format!(
            "[sandbox]\nnetwork = 'listed'\nhosts = ['{host}']\n"
        ))?;
        number(&mut scratch.oarlock(&["-c", &format!("./client {FLAG} {part}")]))
    };
    let compare = |part| -> Result<_> {
        let direct = || number(&mut scratch.command(&client, &[FLAG, part]));
        let medians = interleave(
            5,
            || job(part).map(Duration::from_nanos),
            || direct().map(Duration::from_nanos),
        )?;
        Ok((medians.ours, medians.baseline))
    };
    Ok(Measured {
        times: [compare("name")?, compare("address")?, compare("download")?],
        memory: job("hold")?,
    })
}

fn number(command: &mut Command) -> Result<u64> {
    Ok(capture(command)?.0.trim().parse()?)
}

fn serve(port: u16, take: impl FnMut(TcpStream) + Send + 'static) -> Result<()> {
    let listener = TcpListener::bind((ADDRESS, port))?;
    thread::spawn(move || listener.incoming().map_while(|it| it.ok()).for_each(take));
    Ok(())
}

fn resolve(socket: &UdpSocket) -> Result<()> {
    let mut buffer = [0; 1500];
    let (length, client) = socket.recv_from(&mut buffer)?;
    let query = Packet::parse(&buffer[..length])?;
    let mut reply = Packet::new_reply(query.id());
    reply.set_flags(PacketFlag::RECURSION_AVAILABLE);
    for question in query.questions {
        if question.qtype == QTYPE::TYPE(TYPE::A) {
            let (name, address) = (question.qname.clone(), RData::A(ADDRESS.into()));
            reply
                .answers
                .push(ResourceRecord::new(name, CLASS::IN, 60, address));
        }
        reply.questions.push(question);
    }
    socket.send_to(&reply.build_bytes_vec()?, client)?;
    Ok(())
}

/// Each sample includes the lookup of a name.
fn connect(host: &str) -> Result<Duration> {
    let sample = |_| {
        let started = Instant::now();
        let mut stream = TcpStream::connect((host, CLOSING_PORT))?;
        let time = started.elapsed();
        stream.read_to_end(&mut Vec::new())?;
        Ok(time)
    };
    Ok(median((0..200).map(sample).collect::<Result<_>>()?))
}

fn download() -> Result<Duration> {
    let (started, mut buffer) = (Instant::now(), vec![0; CHUNK_BYTES]);
    let mut stream = TcpStream::connect((NAME, SENDING_PORT))?;
    (0..CHUNKS).try_for_each(|_| stream.read_exact(&mut buffer))?;
    Ok(started.elapsed())
}

/// A lone command's parent is its supervisor, which holds the gateway.
fn hold() -> Result<u64> {
    let open = (0..1000).map(|_| TcpStream::connect((NAME, HOLDING_PORT)));
    let _open = open.collect::<std::io::Result<Vec<_>>>()?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let parent = status.lines().find_map(|it| it.strip_prefix("PPid:"));
    peak_memory(
        parent
            .ok_or("the kernel reports no parent")?
            .trim()
            .parse()?,
    )
}
