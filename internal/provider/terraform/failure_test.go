package terraform_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func crashAfter(_ call, usual func() answer) answer {
	usual()
	return answer{Crash: true}
}

func crashBefore(call, func() answer) answer { return answer{Crash: true} }

func TestCreateThatFailsHalfwayKeepsItsIdentity(t *testing.T) {
	r, w := toyRig(t)
	w.once("create", func(c call, usual func() answer) answer {
		c.Record["note"] = nil
		return answer{Record: usual().Record, Error: "cannot set the note"}
	})
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a, note: wanted}}"))
	until(r, w.value("t-1", "note"), "wanted")
	equal(t, r.externalName(thing), "t-1")
	equal(t, w.count("create"), 1)
}

func TestRefusedCreateIsTriedAgain(t *testing.T) {
	r, w := toyRig(t)
	w.once("create", func(call, func() answer) answer { return answer{Error: "over quota"} })
	r.ready(r.apply("Thing a", "spec: {forProvider: {name: a}}"))
	equal(t, w.size(), 1)
}

func TestInterruptedCreateStopsWhereTheIdentityCannotBeKnown(t *testing.T) {
	for name, interrupt := range map[string]func(call, func() answer) answer{
		"crash": crashAfter,
		"lost answer": func(_ call, usual func() answer) answer {
			usual()
			return answer{Error: "read tcp: connection reset by peer"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, w := toyRig(t)
			w.once("create", interrupt)
			thing := r.apply("Thing /a", "spec: {forProvider: {name: a}}")
			r.stuck(thing, "how it ended is not known", "crossplane.io/external-name")
			r.runToy("1.0.0")
			r.look(thing)
			r.stuck(thing, "how it ended is not known")

			r.patch(thing, "metadata: {annotations: {crossplane.io/external-name: t-1}}")
			r.ready(thing)
			equal(t, w.count("create"), 1)
		})
	}
}

func TestInterruptedCreateIsRecoveredByImport(t *testing.T) {
	r, w := toyRig(t)
	for i, test := range []struct {
		kind    string
		crash   func(call, func() answer) answer
		creates int
	}{{"User", crashAfter, 1}, {"Account", crashAfter, 1}, {"Account", crashBefore, 2}} {
		before, name := w.count("create"), fmt.Sprint("name-", i)
		w.once("create", test.crash)
		equal(t, r.externalName(r.ready(r.apply(test.kind+" /"+name, "spec: {forProvider: {name: %s}}", name))), name)
		equal(t, w.count("create")-before, test.creates)
	}
	equal(t, w.size(), 3)
}

func TestShutdownLetsACreateFinish(t *testing.T) {
	r, w := toyRig(t)
	begun, finish := make(chan struct{}), make(chan struct{})
	w.once("create", func(_ call, usual func() answer) answer {
		close(begun)
		<-finish
		return usual()
	})
	thing := r.apply("Thing a", "spec: {forProvider: {name: a}}")
	<-begun
	r.cancel()
	close(finish)
	r.runToy("1.0.0")
	equal(t, r.externalName(r.ready(thing)), "t-1")
	equal(t, w.count("create"), 1)
}

func TestFailedReadIsNotAbsence(t *testing.T) {
	r, w := toyRig(t)
	thing := r.ready(r.apply("Thing a", "spec: {forProvider: {name: a}}"))
	w.edit(func() { w.instead = func(call, func() answer) *answer { return &answer{Error: "404 Not Found"} } })
	r.stuck(thing, "cannot observe")
	r.delete(thing)
	r.stuck(thing, "cannot observe")
	w.edit(func() { w.instead = nil })
	r.gone(thing)
	equal(t, w.count("create"), 1)
	equal(t, w.size(), 0)
}

func TestSecretsAreKeptOutOfErrors(t *testing.T) {
	r, w := toyRig(t)
	r.apply("Secret in", `stringData: {password: 'pass "word" &', token: the-token}`)
	r.apply("ProviderConfig own", "spec: {endpoint: '%s', tokenSecretRef: {name: in, key: token}}", w.url)
	thing := r.ready(r.apply("Thing a", "spec: {providerConfigRef: {kind: ProviderConfig, name: own}, forProvider: {name: a, passwordSecretRef: {name: in, key: password}}}"))
	w.edit(func() {
		w.instead = func(c call, _ func() answer) *answer {
			password := c.Record["password"].(string)
			return &answer{Error: fmt.Sprintf("bad %q in ?p=%s with %s and %s", password, url.QueryEscape(password), c.Token, c.Record["key"])}
		}
	})
	r.stuck(thing, `bad "(secret)" in ?p=(secret) with (secret) and (secret)`)
}

func running(pid int) func() bool { return func() bool { return syscall.Kill(pid, 0) == nil } }

func TestPluginsAreSharedRenewedAndRestarted(t *testing.T) {
	r, w := toyRig(t)
	secret := r.apply("Secret in", "stringData: {token: first}")
	r.apply("ProviderConfig own", "spec: {endpoint: '%s', tokenSecretRef: {name: in, key: token}}", w.url)
	create := func(name, config string) int {
		r.ready(r.apply("Thing "+name, "spec: {providerConfigRef: %s, forProvider: {name: a}}", config))
		return w.last("create").PID
	}
	const own = "{kind: ProviderConfig, name: own}"
	first := create("a", own)
	equal(t, create("b", own), first)
	shared := create("c", "{kind: ClusterProviderConfig, name: default}")
	equal(t, shared == first, false)

	r.patch(secret, "stringData: {token: second}")
	until(r, running(first), false)
	second := create("d", own)
	equal(t, w.last("create").Token, "second")

	r.check(syscall.Kill(second, syscall.SIGKILL))
	third := create("e", own)
	equal(t, third == second, false)
	r.stop()
	until(r, running(third), false)
	until(r, running(shared), false)
}

func TestTenantsGetNothingOfTheHost(t *testing.T) {
	t.Setenv("TOY_AMBIENT", "identity")
	r, w := toyRig(t)
	environment := func(name, config, settings string) []string {
		kind, configName, _ := strings.Cut(config, " ")
		r.apply(config, "spec: {endpoint: '%s', %s}", w.url, settings)
		r.ready(r.apply("Thing "+name, "spec: {providerConfigRef: {kind: %s, name: %s}, forProvider: {name: a}}", kind, configName))
		return w.last("create").Env
	}
	for _, clean := range [][]string{environment("a", "ProviderConfig own", ""), environment("b", "ClusterProviderConfig clean", "caFile: /etc/hosts")} {
		equal(t, slices.Contains(clean, "TOY_AMBIENT=identity") || slices.Contains(clean, "HOME="+os.Getenv("HOME")), false)
		equal(t, slices.Contains(clean, "AWS_EC2_METADATA_DISABLED=true"), true)
	}
	equal(t, slices.Contains(environment("c", "ClusterProviderConfig ambient", "inheritEnvironment: true"), "TOY_AMBIENT=identity"), true)

	for field, value := range map[string]string{"inheritEnvironment": "true", "caFile": "ca.pem"} {
		r.apply("ProviderConfig own", "spec: {endpoint: '%s', %s: %s}", w.url, field, value)
		r.stuck(r.ref("Thing a"), "spec."+field, "namespaced config may not")
	}
}

func TestConfigsOfANamespaceShareFewProcesses(t *testing.T) {
	r, w := toyRig(t)
	for i := range 6 {
		name := fmt.Sprint("own-", i)
		r.apply("ProviderConfig "+name, "spec: {endpoint: '%s'}", w.url)
		r.ready(r.apply("Thing "+name, `metadata: {annotations: {crossplane.io/poll-interval: 1h}},
			spec: {providerConfigRef: {kind: ProviderConfig, name: %s}, forProvider: {name: a}}`, name))
	}
	alive := 0
	w.edit(func() {
		for _, c := range w.calls["create"] {
			if running(c.PID)() {
				alive++
			}
		}
	})
	equal(t, w.size(), 6)
	equal(t, alive <= 4, true)
}
