package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Open shows the dashboard in the program that BROWSER names, or else in the desktop's browser.
// It does nothing where there is no desktop.
func (d *Dashboard) Open() error {
	program := os.Getenv("BROWSER")
	switch {
	case program != "":
	case runtime.GOOS == "darwin":
		program = "open"
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		program = "xdg-open"
	default:
		return nil
	}
	browser := exec.CommandContext(context.Background(), program, d.guard.issueTicket())
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is not meant for the browser.
	if err := browser.Start(); err != nil {
		return fmt.Errorf("cannot start a browser: %w: open the link yourself", err)
	}
	go func() { _ = browser.Wait() }() // The link is printed, whatever becomes of this.
	return nil
}
