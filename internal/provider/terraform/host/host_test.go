package host_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/internal/provider/terraform/host"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

func TestWhatATenantMayName(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "key")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name                 string
		value                any
		inConfig, inResource bool
	}{
		{"host", "db.example.org", true, true},
		{"host", dir, false, true},
		{"password", "/9xQ+base64/key", true, true},
		{"sslrootcert", file, false, false},
		{"clientcert", []any{tfschema.Values{"cert": file}}, false, false},
		{"exec", []any{tfschema.Values{"api_version": "v1"}}, false, true},
		{"aws_rds_iam_auth", true, false, true},
		{"aws_rds_iam_auth", false, true, true},
		{"source", file, false, false},
		{"source", "../key", false, false},
		{"source", "10.0.0.0/8", true, true},
		{"credentials", "~/key", false, false},
		{"url", "FILE://" + file, false, true},
		{"filename", filepath.Join(dir, "yet-to-be"), false, false},
		{"source_dir", dir, false, false},
		{"source", "~/\n/../../.." + file, false, false},
		{"content", "#!/bin/sh\ncat a/../b\n", true, true},
		{"database", "shop?host=" + dir + "&a=", false, true},
		{"database", "shop?host=" + url.QueryEscape(dir), false, true},
		{"dsn", "root@unix(" + file + ")/shop", false, true},
		{"dsn", "host=db.example.org password=/9xQ+base64==", true, true},
		{"skip_metadata_api_check", false, false, true},
		{"skip_metadata_api_check", "0", false, true},
		{"skip_metadata_api_check", true, true, true},
		{"path", "/", false, true},
		{"command", []any{file}, false, true},
	} {
		arguments := tfschema.Values{test.name: test.value}
		if config, resource := host.CheckConfig(arguments), host.CheckResource(arguments); (config == nil) != test.inConfig || (resource == nil) != test.inResource {
			t.Errorf("%v: a config gives %v, and a resource %v", arguments, config, resource)
		}
	}
}
