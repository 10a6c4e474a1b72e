package faults

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"
)

var changingStatement = regexp.MustCompile(`^(CREATE|ALTER|DROP|GRANT|REVOKE) `)

const refusal = `DO $$BEGIN RAISE EXCEPTION 'too many statements at once' USING ERRCODE = '53400'; END$$`

// StartPostgreSQL returns a line to a server. It offers no TLS. A witness is given the statements.
func StartPostgreSQL(t testing.TB, server string, witness Witness) *Line {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	line := &Line{Address: listener.Addr().String(), witness: witness}
	serve(t, listener, func(client net.Conn) {
		onward, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		defer onward.Close()
		(&session{Line: line, client: client, server: onward, asked: bufio.NewReader(client), said: bufio.NewReader(onward)}).run()
	})
	return line
}

// serve handles each connection, and then closes it.
func serve(t testing.TB, listener net.Listener, handle func(net.Conn)) {
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer connection.Close()
				handle(connection)
			}()
		}
	}()
}

// A session is one connection, on which the client and the server take turns.
type session struct {
	*Line
	client, server net.Conn
	asked, said    *bufio.Reader
}

func (s *session) run() {
	const askingForTLS = 8 // By its length.
	startup, err := readSized(s.asked, nil)
	if err == nil && len(startup) == askingForTLS && s.pass([]byte("N")) {
		startup, err = readSized(s.asked, nil)
	}
	if err != nil || !s.relay(startup) {
		return
	}
	for {
		request, kind, err := s.readRequest()
		if err != nil || kind == 'X' || kind == 'p' && !s.relay(request) || kind != 'p' && !s.ask(request, kind) {
			return
		}
	}
}

// readSized appends to its head a message that begins with its length.
func readSized(from *bufio.Reader, head []byte) ([]byte, error) {
	size, err := from.Peek(4)
	if err != nil {
		return nil, err
	}
	rest := make([]byte, binary.BigEndian.Uint32(size))
	_, err = io.ReadFull(from, rest)
	return append(head, rest...), err
}

func readMessage(from *bufio.Reader) ([]byte, error) {
	kind, err := from.ReadByte()
	if err != nil {
		return nil, err
	}
	return readSized(from, []byte{kind})
}

// readRequest reads up to the message after which the client waits, and returns that one's kind.
func (s *session) readRequest() (request []byte, kind byte, err error) {
	for !strings.ContainsRune("QSpX", rune(kind)) {
		message, err := readMessage(s.asked)
		if err != nil {
			return nil, 0, err
		}
		request, kind = append(request, message...), message[0]
	}
	return request, kind, nil
}

// exchange sends a request, and reads until it is the client's turn or the connection ends.
func (s *session) exchange(request []byte) (answer []byte, failed bool, err error) {
	const authenticated, saslFinal = 0, 12
	if _, err := s.server.Write(request); err != nil {
		return nil, true, err
	}
	for {
		message, err := readMessage(s.said)
		if err != nil {
			return answer, true, err
		}
		answer, failed = append(answer, message...), failed || message[0] == 'E'
		if message[0] == 'Z' || message[0] == 'R' && message[8] != authenticated && message[8] != saslFinal {
			return answer, failed, nil
		}
	}
}

func (s *session) relay(request []byte) bool {
	answer, _, err := s.exchange(request)
	return s.pass(answer) && err == nil
}

func (s *session) pass(answer []byte) bool {
	_, err := s.client.Write(answer)
	return err == nil
}

// ask makes one call, and reports whether the session goes on.
func (s *session) ask(request []byte, kind byte) bool {
	statement := ""
	if kind == 'Q' {
		statement = string(request[5 : len(request)-1])
	}
	reading := !changingStatement.MatchString(statement)
	c := s.begin(reading, func(effect Effect) bool { return effect != Late || strings.HasPrefix(statement, "CREATE ") })
	defer c.end()
	switch c.Effect {
	case Throttled:
		return s.relay(append(binary.BigEndian.AppendUint32([]byte{'Q'}, uint32(4+len(refusal)+1)), refusal+"\x00"...))
	case TimesOut:
		c.linger()
		return false
	case Late:
		_ = s.client.Close() // It may have gone already.
		c.linger()
	case Passes:
		beside := make(chan struct{})
		defer func() { <-beside }()
		go func() { defer close(beside); c.linger() }()
	}
	answered := func(string, bool) {}
	if !reading {
		answered = s.witness(statement)
	}
	answer, failed, err := s.exchange(request)
	answered(string(answer), !failed)
	if c.Effect == AnswerLost {
		c.linger()
	} else if c.Effect == Passes && s.pass(answer) && err == nil {
		return true
	}
	_ = s.client.Close() // Now, and not once what runs beside the call has ended.
	return false
}
