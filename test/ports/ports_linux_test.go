package ports

import (
	"errors"
	"fmt"
	"net"
	"syscall"
	"testing"
)

func TestAReservedPortIsOnlyForWhoeverNamesIt(t *testing.T) {
	reserved := map[string]bool{}
	for range 100 {
		port, err := Reserve()
		if err != nil {
			t.Fatal(err)
		}
		reserved[fmt.Sprint("127.0.0.1:", port)] = true
	}
	listenOnce := func(address string) string {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		return listener.Addr().String()
	}
	for address := range reserved {
		listenOnce(address)
		if _, err := net.Dial("tcp", address); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Fatalf("with its server down, %s answers %v", address, err)
		}
	}
	for range 2000 {
		if free := listenOnce("127.0.0.1:0"); reserved[free] {
			t.Fatalf("%s was given out as free", free)
		}
	}
}
