package tfstate

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/monoplane/monoplane/internal/external"
)

const sample = `{"version": 4, "resources": [
  {"module": "module.net[\"a.b]\"].module.inner[0]", "mode": "managed", "type": "aws_subnet", "name": "größe",
   "provider": "module.net.provider[\"example.org/hashicorp/aws\"].west", "instances": [
    {"index_key": 0, "schema_version": 1, "attributes": {"id": "é", "big": 9007199254740993}, "dependencies": ["aws_vpc.main"],
     "sensitive_attributes": [[{"type": "get_attr", "value": "user"}, {"type": "index", "value": {"value": 0, "type": "number"}}, {"type": "get_attr", "value": "password"}]]}]},
  {"mode": "managed", "type": "aws_vpc", "name": "main", "provider": "provider.aws", "instances": [
    {"index_key": "say \"${x}\"", "status": "tainted", "attributes": {}},
    {"deposed": "00000001", "attributes": {}},
    {"index_key": "flat", "attributes_flat": {"id": "vpc-1"}},
    {"index_key": "own", "provider": "provider[\"example.org/hashicorp/aws\"].by_region[\"eu\"]", "attributes": {}}]},
  {"mode": "data", "type": "aws_region", "name": "here", "provider": "provider.aws.west", "instances": [{"attributes": {}}]},
  {"mode": "managed", "type": "aws_vpc", "name": "none", "instances": []}
]}
`

func read(t *testing.T, text string) []Entry {
	t.Helper()
	entries, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestEveryInstanceIsAnEntry(t *testing.T) {
	entries := read(t, sample)
	want := Entry{
		Address: `module.net["a.b]"].module.inner[0].aws_subnet.größe[0]`, Resource: "module.net.module.inner.aws_subnet.größe",
		Type: "aws_subnet", Provider: "aws.west", Dependencies: []string{"aws_vpc.main"},
		Saved: external.Saved{SchemaVersion: 1, Attributes: json.RawMessage(`{"id":"é","big":9007199254740993}`), Sensitive: [][]string{{"user", "password"}}},
	}
	if diff := cmp.Diff(want, entries[0]); diff != "" {
		t.Error(diff)
	}
	var got []string
	for _, entry := range entries[1:] {
		reason, _, _ := strings.Cut(entry.Unsupported, ",")
		got = append(got, entry.Address+" "+entry.Provider+" "+reason)
	}
	if diff := cmp.Diff([]string{
		`aws_vpc.main["say \"$${x}\""] aws it is tainted`,
		"aws_vpc.main (deposed 00000001) aws it is left from a replacement that did not finish: let Terraform destroy it",
		`aws_vpc.main["flat"] aws its attributes are missing`,
		`aws_vpc.main["own"] aws.by_region `,
		"data.aws_region.here aws.west it is only read",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{"CRLF": windows, "BOM": "\ufeff" + sample, "UTF-16LE": little, "UTF-16BE": big} {
		if diff := cmp.Diff(read(t, sample), read(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOtherFilesAreRefusedWithoutBeingQuoted(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                          "it is empty",
		"{\n\"hunter2\": hunter2}":     "not JSON at line 2",
		`{"version": 4, "resources": `: "cut short",
		"PK\x03\x04\x00hunter2":        "not UTF-8",
		`["hunter2"]`:                  "no version",
		strings.Repeat("[", 1<<20):     "not JSON",

		`{"encrypted_data": "hunter2", "encryption_version": "v0"}`:                    "it is encrypted",
		`{"format_version": "1.0", "values": {}}`:                                      "show -json",
		`{"version": 3, "backend": {"type": "s3"}}`:                                    "which backend",
		`{"version": 3, "modules": []}`:                                                "before 0.12",
		`{"version": "4"}`:                                                             "version has the wrong type",
		`{"version": 4, "resources": [{"mode": "MANAGED", "type": "a", "name": "b"}]}`: "a known mode",
		`{"version": 5}`: "format 5",
		`{"version": 4, "resources": [{"instances": "hunter2"}]}`: "instances has the wrong type",
		`{"version": 4, "resources": [{}]}`:                       "resources[0] lacks",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestEndlessInputIsRefused(t *testing.T) {
	if _, err := Read(endless{}); err == nil || !strings.Contains(err.Error(), "larger than 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := Read(bytes.NewReader(data))
		for _, entry := range entries {
			if entry.Address == "" || entry.Unsupported == "" && !json.Valid(entry.Saved.Attributes) {
				t.Errorf("%+v can be neither imported nor listed", entry)
			}
		}
	})
}
