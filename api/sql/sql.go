// Package sql holds the fields that the provider sql has for every type of server.
package sql

// SecretKeyMapping gives the key to read in place of each usual one.
type SecretKeyMapping struct {
	Endpoint string `json:"endpoint,omitempty"`
	Port     string `json:"port,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}
