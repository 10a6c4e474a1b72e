// Package ports finds ports for the servers of tests that cannot choose their own.
package ports

import (
	"errors"
	"runtime"
	"syscall"
)

// Reserve returns a port of 127.0.0.1 that refuses connections until a server listens there with SO_REUSEADDR, as most do.
// On Linux nobody else is given it as a free port before this process ends, however long the server takes to start or stays down.
func Reserve() (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	syscall.CloseOnExec(socket)
	port, err := bind(socket)
	if err != nil || runtime.GOOS != "linux" { // Elsewhere, the socket would keep the server out too.
		err = errors.Join(err, syscall.Close(socket))
	}
	return port, err
}

func bind(socket int) (int, error) {
	if err := syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return 0, err
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		return 0, err
	}
	return address.(*syscall.SockaddrInet4).Port, nil
}
