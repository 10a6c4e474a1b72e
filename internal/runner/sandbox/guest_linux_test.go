package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// TestMain lets this executable be the program in an image, and a launcher that a test kills.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "":
		os.Exit(m.Run())
	case "launcher":
		launcher, err := Find(context.Background())
		if os.Getenv("ENGINE") != "" {
			launcher, err = findEngine(context.Background())
		}
		if err == nil {
			_, err = launcher.Start(context.Background(), Spec{
				Image: Image{Root: os.Args[1], Entrypoint: []string{"/guest"}}, Env: []string{"ROLE=stubborn"}, Args: os.Args[3:], Scratch: os.Args[2], Output: os.Stdout,
			})
		}
		fmt.Println("launched:", err)
		time.Sleep(time.Hour)
	case "server":
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		serve(os.Args[1], os.Args[2])
		<-stop
		fmt.Println("finished")
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		connection, err := net.Dial("tcp", os.Args[1])
		fmt.Println("connected:", err)
		_, _ = io.Copy(io.Discard, connection)
	case "inspector":
		fmt.Println(os.Getpid(), os.Getuid(), os.Environ())
		for _, step := range os.Args[1:] {
			verb, name, _ := strings.Cut(step, " ")
			text, err := os.ReadFile(name)
			if verb == "write" {
				text, err = nil, os.WriteFile(name, []byte("changed"), 0o600)
			}
			fmt.Printf("%s: %s %v\n", step, text, err)
		}
		os.Exit(3)
	}
}

func serve(address, answer string) {
	listener, err := net.Listen("tcp", address)
	fmt.Println("listening:", err)
	go func() {
		for err == nil {
			var connection net.Conn
			if connection, err = listener.Accept(); err == nil {
				_, _ = io.WriteString(connection, answer)
				_ = connection.Close()
			}
		}
	}()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, name, content string, mode os.FileMode) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	// A child that is forked meanwhile would keep the file open for writing, and so from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(name, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return name
}

// guestImage holds this executable as /guest.
func guestImage(t *testing.T) Image {
	t.Helper()
	root := t.TempDir()
	write(t, filepath.Join(root, "guest"), string(must(os.ReadFile("/proc/self/exe"))), 0o755)
	return Image{Digest: "sha256:abc", Root: root, Entrypoint: []string{"/guest"}}
}

type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) await(t *testing.T, parts ...string) {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for _, part := range parts {
		for !strings.Contains(o.String(), part) {
			if time.Now().After(deadline) {
				t.Fatalf("no %q in:\n%s", part, o)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
}

func start(t *testing.T, launcher Launcher, spec Spec) (*Process, *output) {
	t.Helper()
	printed := &output{}
	spec.Scratch, spec.Output = t.TempDir(), printed
	process, err := launcher.Start(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { process.Stop(0) })
	return process, printed
}
