package remote

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/remote/wire"
)

// serve answers one method on loopback, and returns a runner for it.
func serve(t testing.TB, served string, answer func(context.Context, *wire.Request) *wire.Response) function.Runner {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		if called, _ := grpc.MethodFromServerStream(stream); called != served {
			return status.Error(codes.Unimplemented, called)
		}
		request := &wire.Request{}
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		return stream.SendMsg(answer(stream.Context(), request))
	}))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	connection, err := Dial(Target{Address: listener.Addr().String(), Insecure: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connection.Close)
	runner, err := connection.Compile(nil)
	if err != nil {
		t.Fatal(err)
	}
	return runner
}

func echo(_ context.Context, request *wire.Request) *wire.Response {
	return &wire.Response{Desired: request.GetDesired(), Context: request.GetContext()}
}

func sample() *function.Request {
	return &function.Request{
		Context: function.Object{"list": []any{int64(1), 0.5, nil, true, "text", function.Object{}}},
		Desired: function.State{
			Composite: function.Resource{ConnectionDetails: map[string][]byte{"key": {0xff}}, Ready: function.ReadyFalse},
			Resources: map[string]function.Resource{"a": {Object: function.Object{"kind": "A"}, Ready: function.ReadyTrue}},
		},
	}
}

func TestStateSurvivesTheWireInBothVersions(t *testing.T) {
	for _, version := range []string{methodV1, methodV1beta1} {
		runner := serve(t, version, echo)
		for range 2 {
			response, err := runner.Run(t.Context(), sample())
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(function.PassThrough(sample()), response); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestFailuresAreExplained(t *testing.T) {
	if _, err := serve(t, "/other/Method", echo).Run(t.Context(), sample()); err == nil || !strings.Contains(err.Error(), "serves neither v1 nor v1beta1") {
		t.Errorf("got %v", err)
	}

	released := make(chan struct{})
	defer close(released)
	hanging := serve(t, methodV1, func(context.Context, *wire.Request) *wire.Response { <-released; return &wire.Response{} })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := hanging.Run(ctx, sample()); status.Code(err) != codes.DeadlineExceeded || !strings.Contains(err.Error(), "did not answer in time") {
		t.Errorf("got %v", err)
	}
	if _, err := hanging.Run(t.Context(), &function.Request{Context: function.Object{"secret": "\xff"}}); !errors.Is(err, errNotEncodable) {
		t.Errorf("got %v", err)
	}
}

func TestTheTagFollowsTheContent(t *testing.T) {
	tag := func(request *function.Request) string {
		message, err := encodeRequest(request, nil)
		if err != nil {
			t.Fatal(err)
		}
		return message.GetMeta().GetTag()
	}
	first, again, other := tag(sample()), tag(sample()), tag(&function.Request{})
	if first != again || first == other {
		t.Errorf("got %s and %s for the same request, and %s for another", first, again, other)
	}
}

func TestAnEmptyNameDoesNotSelectEverything(t *testing.T) {
	response := decodeResponse(&wire.Response{Requirements: &wire.Requirements{
		Resources: map[string]*wire.ResourceSelector{"login": {ApiVersion: "v1", Kind: "Secret", MatchName: new("")}},
	}})
	if len(response.Results) != 1 || response.Results[0].Severity != function.SeverityFatal || !strings.Contains(response.Results[0].Message, `"login"`) {
		t.Errorf("got %+v", response.Results)
	}
}

func TestAnEndpointIsAHostAndPort(t *testing.T) {
	for address, valid := range map[string]bool{
		"localhost:9443": true, "dns:///a.b:1": true, "[::1]:1": true,
		"": false, "localhost": false, ":9443": false, "localhost:0": false, "localhost:https": false, "https://localhost:1": false, "unix:///a": false,
	} {
		if _, err := (Target{Address: address}).hostAndPort(); (err == nil) != valid {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	runner, request := serve(b, methodV1, echo), sample()
	for b.Loop() {
		if _, err := runner.Run(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}
