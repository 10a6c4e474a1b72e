package mysql

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/monoplane/monoplane/api/sql/mysql/v1alpha1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/sql/login"
)

const (
	caField          = "tlsConfig.caCert.secretRef"
	certificateField = "tlsConfig.clientCert.secretRef"
	keyField         = "tlsConfig.clientKey.secretRef"

	maxConnections = 8
	idleTime       = 5 * time.Minute
	dialTimeout    = 10 * time.Second
)

// connect never parses a DSN, so nothing in a Secret can switch on the driver's reading of local files.
func connect(_ context.Context, config external.Config) (external.Connection, error) {
	var spec v1alpha1.ProviderConfigSpec
	if err := config.Spec.Decode(&spec); err != nil {
		return nil, fmt.Errorf("cannot read spec: %w", err)
	}
	admin, err := login.Read(config, spec.Credentials.SecretKeyMapping, "3306")
	if err != nil {
		return nil, err
	}
	if strings.Contains(admin.Host, "/") {
		return nil, errors.New("the Secret's endpoint is a unix socket or a URL: give a host name or an IP address")
	}
	settings := mysql.NewConfig()
	settings.Net, settings.Addr = "tcp", net.JoinHostPort(admin.Host, strconv.Itoa(int(admin.Port)))
	settings.User, settings.Passwd = admin.User, admin.Password
	settings.Timeout, settings.Logger = dialTimeout, &mysql.NopLogger{}
	// literal and parseGrant rely on these. The mode also keeps MariaDB's GRANT from making an account without a password.
	settings.Params = map[string]string{
		"sql_mode":              "IF(@@version LIKE '%MariaDB%', 'NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,NO_AUTO_CREATE_USER', 'NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES')",
		"sql_quote_show_create": "1",
	}
	if err := settings.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	if settings.TLS, err = tlsConfig(spec, config.Values, admin.Host); err != nil {
		return nil, err
	}
	settings.AllowFallbackToPlaintext = spec.TLS == "" || spec.TLS == "preferred"
	connector, err := mysql.NewConnector(settings)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	pool.SetConnMaxIdleTime(idleTime)
	return &server{pool: pool, admin: admin, address: settings.Addr}, nil
}

func tlsConfig(spec v1alpha1.ProviderConfigSpec, secrets map[string]string, host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12, InsecureSkipVerify: spec.TLS != "true"}
	if (spec.TLS == "custom") != (spec.TLSConfig != nil) {
		return nil, errors.New("spec.tlsConfig and spec.tls: custom go together: set both or neither")
	}
	if spec.TLSConfig == nil {
		return config, nil
	}
	config.InsecureSkipVerify = spec.TLSConfig.InsecureSkipVerify
	if ca, set := secrets[caField]; set {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, errors.New("spec." + caField + " holds no PEM certificate")
		}
	}
	if secrets[certificateField] != "" || secrets[keyField] != "" {
		pair, err := tls.X509KeyPair([]byte(secrets[certificateField]), []byte(secrets[keyField]))
		if err != nil {
			return nil, fmt.Errorf("spec.tlsConfig.clientCert and clientKey: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
