package postgresql

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

// Each rehearsal is held against what the server then does.
func TestRehearsalForeseesWhetherADatabaseCanBeCreated(t *testing.T) {
	w := asSuperuser(t)
	former := w.object("Database", awkward("former"), fields{}).create()
	for want, parameters := range map[string]fields{
		"": {"template": "template0", "encoding": "latin1", "lcCollate": "POSIX"},
		"set spec.forProvider.template to template0": {"encoding": "LATIN1"},
		"template \"none\"":                          {"template": "none"},
		"owner":                                      {"owner": "nobody"},
		"tablespace":                                 {"tablespace": "nowhere"},
		"only for clients":                           {"template": "template0", "encoding": "SJIS"},
		"lcCollate":                                  {"template": "template0", "lcCollate": "xx_XX.UTF-8"},
		"lcCType":                                    {"template": "template0", "lcCType": "xx_XX.UTF-8"},
	} {
		successor := w.object("Database", awkward("db"), parameters)
		err := successor.handler.(external.Rehearser[external.Connection, fields]).Rehearse(t.Context(), w.connection, former.Resource, successor.Resource)
		_, created := successor.step()
		if (err == nil) != (want == "") || (err == nil) != (created == nil) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: the rehearsal gave %v, and the create %v; want %q", parameters, err, created, want)
		}
	}
}
