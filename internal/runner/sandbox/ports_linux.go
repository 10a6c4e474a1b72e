package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Images have their ports built in, and several run at once. A network namespace would part them, but without
// privileges it has no way out. So programs share the machine's network, and a seccomp filter hands each bind to the
// launcher, which binds the program's socket to a free port on loopback instead.

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// A notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	_            [2]uint32 // The call and its architecture.
	_            uint64    // The instruction pointer.
	socket       uint64
	address      uint64
	addressBytes uint64
	_            [3]uint64
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// interceptBinds makes this thread, and all that comes of it, wait in bind for an answer on the returned descriptor.
func interceptBinds() (int, error) {
	architecture, known := architectures[runtime.GOARCH]
	if !known {
		return 0, fmt.Errorf("%s is not supported", runtime.GOARCH)
	}
	const load, equals, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const callOffset, architectureOffset = 0, 4
	filter := []unix.SockFilter{
		{Code: load, K: architectureOffset},
		{Code: equals, K: architecture, Jf: 3},
		{Code: load, K: callOffset},
		{Code: equals, K: unix.SYS_BIND, Jf: 1},
		{Code: give, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: give, K: unix.SECCOMP_RET_ALLOW},
	}
	descriptor, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	if errno != 0 {
		return 0, errno
	}
	return int(descriptor), nil
}

// tryBind fails unless the launcher is allowed to move a port. The port is never opened.
func tryBind() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err == nil {
		err = unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 1})
	}
	if err != nil {
		return fmt.Errorf("cannot move a program's port: %w", err)
	}
	return nil
}

// answerBinds returns once the program has ended.
func (p *Process) answerBinds(binds int) {
	defer func() { _ = unix.Close(binds) }()
	for {
		events := []unix.PollFd{{Fd: int32(binds), Events: unix.POLLIN}}
		if _, err := unix.Poll(events, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || events[0].Revents&unix.POLLHUP != 0 {
			return
		}
		var call notification
		if ioctl(binds, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) != nil {
			continue
		}
		answer := response{id: call.id}
		if moved, err := p.move(binds, call); err != nil {
			errno := unix.EACCES
			errors.As(err, &errno)
			answer.errno = -int32(errno)
		} else if !moved {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		// This fails if a signal has interrupted the call, which is then made again.
		_ = ioctl(binds, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
	}
}

func ioctl(descriptor int, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(descriptor), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

// move binds a TCP socket that asks for a certain port, and leaves any other call to the kernel.
func (p *Process) move(binds int, call notification) (moved bool, err error) {
	head := make([]byte, 4) // Both kinds of IP address begin with the family and the port.
	if call.addressBytes < unix.SizeofSockaddrInet4 {
		return false, nil
	}
	local := unix.Iovec{Base: &head[0]}
	local.SetLen(len(head))
	if _, err := unix.ProcessVMReadv(int(call.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(call.address), Len: len(head)}}, 0); err != nil {
		return false, err
	}
	family, port := binary.NativeEndian.Uint16(head), int(binary.BigEndian.Uint16(head[2:]))
	if family != unix.AF_INET && family != unix.AF_INET6 || port == 0 {
		return false, nil
	}
	socket, err := borrowSocket(call)
	if err != nil {
		return false, err
	}
	defer func() { _ = unix.Close(socket) }()
	// If the call still waits, the thread's number has not passed to another.
	if err := ioctl(binds, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&call.id)); err != nil {
		return false, err
	}
	if kind, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); err != nil || kind != unix.SOCK_STREAM {
		return false, err
	}
	address, err := bindToLoopback(socket, family)
	if err == nil {
		p.addresses.Store(port, address.String())
	}
	return true, err
}

var processOfThread = regexp.MustCompile(`(?m)^Tgid:\s*(\d+)$`)

func borrowSocket(call notification) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", call.thread))
	match := processOfThread.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(err, unix.ESRCH)
	}
	pid, _ := strconv.Atoi(string(match[1]))
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(process) }()
	return unix.PidfdGetfd(process, int(int32(call.socket)), 0)
}

// bindToLoopback leaves a socket that is bound already as it is, since an interrupted call comes twice.
func bindToLoopback(socket int, family uint16) (netip.AddrPort, error) {
	if address, err := boundAddress(socket); err != nil || address.Port() != 0 {
		return address, err
	}
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	var wanted unix.Sockaddr = &unix.SockaddrInet4{Addr: loopback.As4()}
	if family == unix.AF_INET6 {
		if only, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); only != 0 {
			loopback = netip.IPv6Loopback()
		}
		wanted = &unix.SockaddrInet6{Addr: loopback.As16()}
	}
	// gRPC sets this option, with which two programs could be given one port.
	if err := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 0); err != nil {
		return netip.AddrPort{}, err
	}
	if err := unix.Bind(socket, wanted); err != nil {
		return netip.AddrPort{}, err
	}
	return boundAddress(socket)
}

func boundAddress(socket int) (netip.AddrPort, error) {
	name, err := unix.Getsockname(socket)
	switch name := name.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(name.Addr), uint16(name.Port)), nil
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(name.Addr).Unmap(), uint16(name.Port)), nil
	}
	return netip.AddrPort{}, errors.Join(err, unix.EAFNOSUPPORT)
}
