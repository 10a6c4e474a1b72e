// Package wire holds the messages of the RunFunction protocol, generated from function.proto by "go generate".
package wire

//go:generate go run ./generate function.proto
