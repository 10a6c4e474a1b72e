package postgres

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestServerChecksPasswords(t *testing.T) {
	server := Start(t)
	if got, err := server.Psql(server.Admin, "SELECT 1, current_user"); err != nil || got != "1|postgres" {
		t.Errorf("psql: %q, %v", got, err)
	}
	wrong := server.Admin
	wrong.Password = "wrong"
	if _, err := server.Psql(wrong, "SELECT 1"); err == nil {
		t.Error("a wrong password was accepted")
	}
}

func TestServerEndsWithAKilledTestProcess(t *testing.T) {
	if os.Getenv("MONOPLANE_TEST_CHILD") != "" {
		server := Start(t)
		fmt.Println(server.Port, server.dir)
		time.Sleep(time.Minute)
		return
	}
	_, err := findPrograms()
	require(t, err)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "MONOPLANE_TEST_CHILD=1")
	out, err := child.StdoutPipe()
	require(t, err)
	require(t, child.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	require(t, err)
	port, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("the child printed %q: %v", line, err)
	}
	require(t, child.Process.Kill())
	_ = child.Wait()

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(dir); os.IsNotExist(err) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is still there", dir)
		}
	}
	if conn, err := net.Dial("tcp", net.JoinHostPort(Host, port)); err == nil {
		_ = conn.Close()
		t.Error("the server still listens")
	}
}
