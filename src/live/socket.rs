//! A TCP or TLS stream on which no wait outlasts a deadline.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection};

use super::error::Trouble;
use super::{Address, Settings, tls};

pub struct Stream {
    socket: Socket,
    tls: Option<ClientConnection>,
    /// What the deadline was set from, for the message.
    allowed: Duration,
}

impl Stream {
    /// The deadline for setting up goes on running afterwards.
    pub fn open(address: &Address, settings: &Settings) -> Result<Self, Trouble> {
        let allowed = settings.setup_timeout;
        let deadline = Instant::now() + allowed;
        let socket = Socket { tcp: connect(address, allowed)?, deadline, stop: settings.stop.clone() };
        let mut stream = Self { socket, tls: None, allowed };
        if let Some(config) = &settings.tls {
            stream.tls = Some(stream.shake_hands(config.clone(), address)?);
        }
        Ok(stream)
    }

    /// Sets the deadline for all that is sent and received from now on.
    pub fn allow(&mut self, time: Duration) {
        (self.allowed, self.socket.deadline) = (time, Instant::now() + time);
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Trouble> {
        self.carry(|stream| stream.write_all(bytes).and_then(|()| stream.flush()))
    }

    /// Memory grows only as bytes arrive.
    pub fn receive(&mut self, count: usize) -> Result<Vec<u8>, Trouble> {
        let mut bytes = Vec::new();
        self.carry(|stream| stream.take(count as u64).read_to_end(&mut bytes))?;
        if bytes.len() == count { Ok(bytes) } else { Err(Trouble::Closed) }
    }

    fn carry<T>(&mut self, transfer: impl FnOnce(&mut dyn Duplex) -> io::Result<T>) -> Result<T, Trouble> {
        match &mut self.tls {
            Some(tls) => transfer(&mut rustls::Stream::new(tls, &mut self.socket)),
            None => transfer(&mut self.socket),
        }
        .map_err(|error| explain(error, self.allowed))
    }

    fn shake_hands(&mut self, config: Arc<ClientConfig>, address: &Address) -> Result<ClientConnection, Trouble> {
        let name = ServerName::try_from(address.host.clone()).map_err(|error| Trouble::Tls(error.to_string()))?;
        let mut tls = ClientConnection::new(config, name).map_err(|error| tls::explain(&error))?;
        while tls.is_handshaking() {
            tls.complete_io(&mut self.socket).map_err(|error| match explain(error, self.allowed) {
                // A plaintext listener takes our greeting for a request that is too large, and hangs up.
                Trouble::Closed if tls.protocol_version().is_none() => Trouble::NoTls,
                Trouble::Closed => Trouble::RejectsCertificate,
                other => other,
            })?;
        }
        Ok(tls)
    }
}

trait Duplex: Read + Write {}

impl<T: Read + Write> Duplex for T {}

fn explain(error: io::Error, allowed: Duration) -> Trouble {
    use ErrorKind::*;
    if let Some(error) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
        return tls::explain(error);
    }
    match error.kind() {
        ConnectionRefused => Trouble::NothingListening,
        TimedOut => Trouble::Silent(allowed),
        UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe | NotConnected => Trouble::Closed,
        _ => Trouble::Unreachable(error),
    }
}

fn connect(address: &Address, allowed: Duration) -> Result<TcpStream, Trouble> {
    let started = Instant::now();
    let targets = resolve(address, allowed)?;
    let mut trouble = Trouble::Unresolved("the name has no address".into());
    for (index, target) in targets.iter().enumerate() {
        // One dead address of a name must leave time for the others.
        let share = allowed.saturating_sub(started.elapsed()) / (targets.len() - index) as u32;
        let connected = TcpStream::connect_timeout(target, share.max(Duration::from_millis(1)));
        match connected.and_then(|tcp| tcp.set_nodelay(true).map(|()| tcp)) {
            Ok(tcp) => return Ok(tcp),
            Err(error) => trouble = explain(error, allowed),
        }
    }
    Err(trouble)
}

fn resolve(address: &Address, allowed: Duration) -> Result<Vec<SocketAddr>, Trouble> {
    if let Ok(ip) = address.host.parse::<IpAddr>() {
        return Ok(vec![(ip, address.port).into()]);
    }
    // The system's resolver takes no time limit, so it gets a thread that can be left behind.
    let (name, (sender, receiver)) = ((address.host.clone(), address.port), mpsc::channel());
    let lookup = move || drop(sender.send(name.to_socket_addrs().map(Vec::from_iter)));
    std::thread::Builder::new().spawn(lookup).map_err(Trouble::Unreachable)?;
    let answer =
        receiver.recv_timeout(allowed).map_err(|_| Trouble::Unresolved("DNS did not answer in time".into()))?;
    answer.map_err(|error| Trouble::Unresolved(error.to_string()))
}

struct Socket {
    tcp: TcpStream,
    deadline: Instant,
    stop: Arc<AtomicBool>,
}

impl Socket {
    /// One deadline for all calls, since a timeout for each would let a trickle of bytes hold us for ever.
    fn until_deadline(&self, mut call: impl FnMut(&TcpStream, Duration) -> io::Result<usize>) -> io::Result<usize> {
        const STOP_CHECK: Duration = Duration::from_millis(200);
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || self.stop.load(Ordering::Relaxed) {
                return Err(ErrorKind::TimedOut.into());
            }
            match call(&self.tcp, left.min(STOP_CHECK)) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.until_deadline(|mut tcp, wait| tcp.set_read_timeout(Some(wait)).and_then(|()| tcp.read(buffer)))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.until_deadline(|mut tcp, wait| tcp.set_write_timeout(Some(wait)).and_then(|()| tcp.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
