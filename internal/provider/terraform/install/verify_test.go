package install

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/monoplane/monoplane/test/tfregistry"
)

func TestAReleaseThatCannotBeVerifiedIsRefused(t *testing.T) {
	type release = tfregistry.Release
	for name, test := range map[string]struct {
		rig   func(*testing.T) *rig
		spoil func(spoilt, other *release)
		want  string
	}{
		"another archive":     {newRig, func(r, other *release) { r.Archive = other.Archive }, "its author signed"},
		"and its sums":        {newRig, func(r, other *release) { r.Archive, r.Sums = other.Archive, other.Sums }, "signature of its SHA256SUMS is refused"},
		"another key":         {newRig, func(r, other *release) { r.Keys = other.Keys }, "signature of its SHA256SUMS is refused"},
		"no signature":        {newRig, func(r, _ *release) { r.Signature = nil }, "signature of its SHA256SUMS is refused"},
		"no key":              {newRig, func(r, _ *release) { r.Keys = []string{"junk"} }, "no usable signing key"},
		"mirror, other files": {newMirrorRig, func(r, other *release) { r.Archive = other.Archive }, "the mirror lists zh:"},
		"mirror, no hash":     {newMirrorRig, func(r, _ *release) { r.Hashes = nil }, "lists no hash"},
	} {
		t.Run(name, func(t *testing.T) {
			r := test.rig(t)
			spoilt := tfregistry.Sign(t, r.archive("good"))
			test.spoil(spoilt, tfregistry.Sign(t, r.archive("bad")))
			r.registry.Publish(thing, "1.0.0", spoilt)
			r.refuses("", Pin{}, test.want)
			r.wantCached(0)
		})
	}
}

func TestAnExpiredKeyVouchesOnlyForWhatItSigned(t *testing.T) {
	r := newRig(t)
	longAgo := packet.Config{Time: func() time.Time { return time.Now().AddDate(-3, 0, 0) }, KeyLifetimeSecs: 3600}
	old := tfregistry.SignWith(t, r.archive("old"), longAgo)
	r.registry.Publish(thing, "1.0.0", old)
	r.install("1.0.0", Pin{}, "old")

	forged := tfregistry.Sign(t, r.archive("forged"))
	forged.Keys, forged.Signature = old.Keys, old.Signature
	r.registry.Publish(thing, "2.0.0", forged)
	r.refuses("2.0.0", Pin{}, "signature of its SHA256SUMS is refused")
}

func TestAMirrorMayListTheHashOfTheFiles(t *testing.T) {
	r := newMirrorRig(t)
	r.publish("1.0.0")
	same := tfregistry.Sign(t, r.archive("1.0.0"))
	same.Hashes = []string{r.install("", Pin{}, "1.0.0").Hash}
	r.registry.Publish(thing, "2.0.0", same)
	r.install("2.0.0", Pin{}, "1.0.0")
}

func TestBadArchivesAreRefused(t *testing.T) {
	link := zip.FileHeader{Name: "link"}
	link.SetMode(os.ModeSymlink | 0o777)
	var many []zip.FileHeader
	for i := range maxFiles + 1 {
		many = append(many, zip.FileHeader{Name: strconv.Itoa(i)})
	}
	for name, test := range map[string]struct {
		entries []zip.FileHeader
		want    string
	}{
		"parent":     {[]zip.FileHeader{{Name: "a/../../escaped"}}, "leaves its root"},
		"absolute":   {[]zip.FileHeader{{Name: filepath.Join(t.TempDir(), "escaped")}}, "leaves its root"},
		"backslash":  {[]zip.FileHeader{{Name: `..\escaped`}}, "leaves its root"},
		"link":       {[]zip.FileHeader{link}, "is a link"},
		"huge":       {[]zip.FileHeader{{Name: "a", UncompressedSize64: 3 << 30}, {Name: "b", UncompressedSize64: 3 << 30}}, "more than 4 GiB"},
		"many":       {many, "more than 1000 files"},
		"twice":      {[]zip.FileHeader{{Name: program}, {Name: program}}, "cannot unpack"},
		"no program": {[]zip.FileHeader{{Name: "terraform-provider-things"}}, "holds no program named terraform-provider-thing"},
	} {
		t.Run(name, func(t *testing.T) {
			var archive bytes.Buffer
			r, writer := newRig(t), zip.NewWriter(&archive)
			for _, entry := range test.entries {
				_, err := writer.CreateRaw(&entry)
				r.ok(err)
			}
			r.ok(writer.Close())
			r.registry.Publish(thing, "1.0.0", tfregistry.Sign(t, archive.Bytes()))
			r.refuses("", Pin{}, test.want)
			r.wantCached(0)
		})
	}
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for _, test := range []struct {
		loopback, allowed bool
		address           string
	}{
		{false, true, "https://example.invalid/a"}, {true, true, "http://127.0.0.1:80/a"}, {true, true, "http://[::1]/a"},
		{true, true, "http://localhost/a"}, {true, false, "http://example.invalid/a"}, {false, false, "http://127.0.0.1/a"},
		{true, false, "http://127.0.0.1.example.invalid/a"}, {true, false, "file:///a"}, {false, false, "mirror"},
	} {
		address, _ := url.Parse(test.address)
		if err := (site{loopback: test.loopback}).checkRedirect(&http.Request{URL: address}, nil); (err == nil) != test.allowed {
			t.Errorf("%+v: got error %v", test, err)
		}
	}
}

func TestDownloadsAreLimitedAndKeepCredentialsOutOfErrors(t *testing.T) {
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	}))
	defer endless.Close()
	address, _ := url.Parse(strings.Replace(endless.URL, "//", "//user:secret@", 1) + "/file?token=secret")
	_, err := siteAt(address).copy(t.Context(), io.Discard, address, 1<<20)
	if err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got error %v", err)
	}
}

func FuzzASourceIsSafeInAPath(f *testing.F) {
	for _, seed := range []string{"hashicorp/aws", "127.0.0.1:80/A/b", "../a/b", "a/../b", "a/terraform-provider-b", "aws"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source, err := ParseSource(text)
		if err != nil {
			return
		}
		if again, err := ParseSource(source.String()); err != nil || again != source || filepath.Clean(source.String()) != source.String() || !filepath.IsLocal(source.String()) {
			t.Errorf("%q is read as %+v, and then as %+v: %v", text, source, again, err)
		}
	})
}
