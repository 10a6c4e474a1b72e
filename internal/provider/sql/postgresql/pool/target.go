package pool

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Target is a server and the user to connect as. It is the whole of what a connection is made from.
type Target struct {
	// Host is a name, an IP address, or the absolute path of a folder with a unix socket in it.
	Host            string
	Port            uint16
	User, Password  string
	DefaultDatabase string
	// SSLMode is disable, require, verify-ca or verify-full.
	SSLMode string
	// CA holds the PEM certificates to trust in place of the system's.
	CA string
}

// Address is the host and port.
func (t Target) Address() string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// IsSocket reports whether Host names a unix socket.
func (t Target) IsSocket() bool {
	network, _ := pgconn.NetworkAddress(t.Host, t.Port)
	return network == "unix"
}

// blank gives a value to every setting that pgx would otherwise take from the environment or the home folder.
const blank = `host=unused port=1 user=unused password=unused dbname=unused passfile='' connect_timeout=10
	sslmode=disable sslcertmode=disable sslcert='' sslkey='' sslpassword='' sslrootcert='' sslsni=1 sslnegotiation=postgres
	target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0 channel_binding=prefer require_auth=''`

func (t Target) config(database string) (*pgx.ConnConfig, error) {
	config, err := blankConfig()
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.User, config.Password, config.Database = t.Host, t.Port, t.User, t.Password, database
	config.RuntimeParams = map[string]string{"application_name": "monoplane", "client_encoding": "UTF8"}
	config.MaxProtocolMessageBodyLen = 16 << 20
	if !t.IsSocket() {
		config.TLSConfig, err = t.tlsConfig()
	}
	return config, err
}

func blankConfig() (*pgx.ConnConfig, error) {
	if os.Getenv("PGSERVICE") == "" {
		return pgx.ParseConfig(blank)
	}
	// No setting turns PGSERVICE off, so it is overridden by a service with nothing in it.
	file, err := os.CreateTemp("", "monoplane-service-")
	if err != nil {
		return nil, fmt.Errorf("setting PGSERVICE aside: %w", err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString("[none]\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("setting PGSERVICE aside: %w", err)
	}
	path := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(file.Name())
	return pgx.ParseConfig(blank + " service=none servicefile='" + path + "'")
}

func (t Target) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: t.Host, MinVersion: tls.VersionTLS12}
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, errors.New("the certificate authority holds no PEM certificate")
		}
	}
	switch t.SSLMode {
	case "disable":
		return nil, nil
	case "require":
		config.InsecureSkipVerify = true
	case "verify-ca":
		// The standard check cannot leave out the host name, so the chain is checked here.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	case "verify-full":
	default:
		return nil, fmt.Errorf("sslMode %q is not one of disable, require, verify-ca and verify-full", t.SSLMode)
	}
	return config, nil
}
