package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// A Target is where a function listens, and how both sides prove who they are. Targets can be compared.
type Target struct {
	// Address is HOST:PORT, with or without "dns:///" before it.
	Address string
	// Insecure means plaintext, and then the other fields are unused.
	Insecure bool
	// ServerName is what the function's certificate must name, whatever its address.
	ServerName string
	// Authority, Certificate and Key are PEM: whom to trust, and what to present.
	Authority, Certificate, Key string
}

func (t Target) hostAndPort() (string, error) {
	address := strings.TrimPrefix(t.Address, "dns:///")
	host, port, err := net.SplitHostPort(address)
	if number, _ := strconv.ParseUint(port, 10, 64); err != nil || number == 0 || number > 65535 || host == "" || strings.ContainsAny(host, "/?#@ ") {
		return "", fmt.Errorf("endpoint %q is not a host and port; write one such as localhost:9443", t.Address)
	}
	return address, nil
}

func (t Target) credentials() (credentials.TransportCredentials, error) {
	if t.Insecure {
		return insecure.NewCredentials(), nil
	}
	certificate, err := tls.X509KeyPair([]byte(t.Certificate), []byte(t.Key))
	if err != nil {
		return nil, fmt.Errorf("cannot read the client certificate: %w", err)
	}
	trusted := x509.NewCertPool()
	if !trusted.AppendCertsFromPEM([]byte(t.Authority)) {
		return nil, errors.New("cannot read the certificate of the authority")
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion: tls.VersionTLS12, ServerName: t.ServerName, RootCAs: trusted, Certificates: []tls.Certificate{certificate},
	}), nil
}
