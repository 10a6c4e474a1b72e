package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/tether"
)

// A dashboard is the address and the token of one that runs.
type dashboard struct{ address, token string }

func (d dashboard) link() string { return d.address + "#token=" + d.token }

func waitForDashboard(t testing.TB, printed func() string) (d dashboard) {
	t.Helper()
	eventually(t, func() error {
		found := regexp.MustCompile(`Dashboard: (http://127\.0\.0\.1:\d+/)#token=(\w+)\n`).FindStringSubmatch(printed())
		if found == nil {
			return fmt.Errorf("no link in: %s", printed())
		}
		d = dashboard{found[1], found[2]}
		return nil
	})
	return d
}

// startDashboard runs `monoplane ui` until the test ends, and then expects Ctrl-C to end it cleanly.
func startDashboard(t testing.TB, kubeconfig string, args ...string) dashboard {
	t.Helper()
	var output logBuffer
	process := exec.CommandContext(context.Background(), binary, append([]string{"ui", "--no-open", "--kubeconfig", kubeconfig}, args...)...)
	process.Env, process.Stdout, process.Stderr = isolatedEnv(t.TempDir()), &output, &output
	tether.ToTests(process)
	noError(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Signal(os.Interrupt) // Wait tells if it has ended already.
		if err := process.Wait(); err != nil {
			t.Errorf("monoplane ui: %v\n%s", err, output.String())
		}
	})
	return waitForDashboard(t, output.String)
}

func (d dashboard) get(t testing.TB, path string, change func(*http.Request)) *http.Response {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address+path, nil)
	noError(t, err)
	if request.Header.Set("Authorization", "Bearer "+d.token); change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	noError(t, err)
	return response
}

// sent returns the lines of a stream, up to the first that has all the parts.
func (d dashboard) sent(t testing.TB, path string, parts ...string) (lines []string) {
	t.Helper()
	response := d.get(t, "api/"+path, nil)
	defer response.Body.Close()
	for stream := bufio.NewReader(response.Body); ; {
		line, err := stream.ReadString('\n')
		if lines = append(lines, line); err != nil {
			t.Fatalf("%s never had %q: %v\n%s", path, parts, err, strings.Join(lines, ""))
		} else if holdsAll(line, parts) == nil {
			return lines
		}
	}
}

// dashboardName names an object in a query.
func dashboardName(object *unstructured.Unstructured) string {
	return url.QueryEscape(strings.Join([]string{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}, ","))
}

// A browser is a tab of a Chromium that can reach only loopback. Any error in its console fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T, link string) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.ProxyServer("127.0.0.1:1"), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Env("HOME="+filepath.Join(scratch, "chromium")), chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b, console, listened := browser{t, ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(listened)
		for message, err := range console {
			// Tests refuse requests and stop servers on purpose.
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError) && message.Source != "network" {
				t.Errorf("the browser's console has: %s (%s:%d)", message, message.URL, message.Line)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); stop(); <-listened })
	b.do(chromedp.EmulateViewport(1440, 980))
	b.prefer("light")
	b.do(chromedp.Navigate(link))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	noError(b.t, chromedp.Do(ctx, steps...))
}

// eval returns the value of an expression, as text.
func (b browser) eval(expression string) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	noError(b.t, err)
	return value
}

func (b browser) waitValue(expression, want string) {
	b.t.Helper()
	eventually(b.t, func() error {
		if got := b.eval(expression); got != want {
			return fmt.Errorf("%s is %q, want %q, on:\n%s", expression, got, want, b.eval("document.body.innerText"))
		}
		return nil
	})
}

// see waits until the elements that a selector finds have all the parts in their text.
func (b browser) see(selector string, parts ...string) {
	b.t.Helper()
	eventually(b.t, func() error {
		if err := holdsAll(b.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.innerText).join('\\n')", selector)), parts); err != nil {
			return fmt.Errorf("%s: %w\non:\n%s", selector, err, b.eval("document.body.innerText"))
		}
		return nil
	})
}

func (b browser) count(selector string, want int) {
	b.t.Helper()
	b.waitValue(fmt.Sprintf("document.querySelectorAll(%q).length", selector), strconv.Itoa(want))
}

// press sends each key with its text, as a keyboard does, so that a shortcut can keep it from being typed.
func (b browser) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		event := input.DispatchKeyEventParams{Key: string(key), Text: string(key)}
		if key == '\r' {
			event.Key, event.WindowsVirtualKeyCode = "Enter", '\r'
		}
		for _, event.Type = range []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			noError(b.t, err)
		}
	}
}

// choose presses Enter on the first link or button that the selector finds with a text.
func (b browser) choose(selector, text string) {
	b.t.Helper()
	b.waitValue(fmt.Sprintf("(e => (e?.focus(), e === document.activeElement))([...document.querySelectorAll(%q)].find(e => e.innerText.includes(%q)))", selector, text), "true")
	b.press("\r")
}

func (b browser) visit(route string) { b.t.Helper(); b.eval("location.hash = " + strconv.Quote(route)) }

func (b browser) prefer(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	noError(b.t, err)
}

// inspect checks that a page fits both a desk and a phone. If MONOPLANE_SCREENSHOTS names a folder, pictures go there.
func (b browser) inspect(name string) {
	b.t.Helper()
	for _, look := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "light", 400, 1100}, {"dark", "dark", 1440, 980}, {"light", "light", 1440, 980}} {
		b.prefer(look.scheme)
		b.do(chromedp.EmulateViewport(look.width, look.height))
		b.waitValue("document.documentElement.scrollWidth", fmt.Sprint(look.width))
		if folder := os.Getenv("MONOPLANE_SCREENSHOTS"); folder != "" {
			b.do(chromedp.EmulateViewport(look.width, look.height, chromedp.EmulateScale(1.5)))
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			noError(b.t, err)
			noError(b.t, os.WriteFile(filepath.Join(folder, name+"-"+look.name+".png"), picture, 0o600))
		}
	}
}
