package remote

import (
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
)

// A callError says what went wrong in a user's terms, and keeps gRPC's code.
type callError struct {
	message string
	cause   error
}

func (e *callError) Error() string { return e.message }
func (e *callError) Unwrap() error { return e.cause }

// passingDetail matches what differs from one try to the next, and so would make a status that never settles.
var passingDetail = regexp.MustCompile(`(read|write) tcp \S+ (read|write): |current time \S+ is `)

// hangUp matches the ways in which one and the same refusal shows, by which side was quicker.
var hangUp = regexp.MustCompile(`preface|remote error: tls|transport: failed to write|^broken pipe$`)

func (c *Connection) explain(err error) error {
	detail := passingDetail.ReplaceAllString(status.Convert(err).Message(), "")
	var message string
	switch code := status.Code(err); {
	case code == codes.Unavailable:
		message = c.explainUnavailable(detail)
	case code == codes.DeadlineExceeded:
		message = "did not answer in time; see the function's log"
	case code == codes.Unimplemented:
		message = "serves neither v1 nor v1beta1 of the function protocol; check that it is a function"
	case code == codes.ResourceExhausted && strings.Contains(detail, fmt.Sprintf("vs. %d)", maxReply)):
		message = fmt.Sprintf("sent a reply over the limit of %d MiB", maxReply>>20)
	default:
		message = fmt.Sprintf("failed with %s: %s", code, detail)
	}
	return &callError{message: c.target.Address + " " + message, cause: err}
}

func (c *Connection) explainUnavailable(detail string) string {
	const serveOurs = "start it with the files of the Function's Secret in TLS_SERVER_CERTS_DIR"
	_, certificateFault, badCertificate := strings.Cut(detail, "x509: ")
	switch {
	case badCertificate:
		return fmt.Sprintf("is not trusted (%s); %s", strings.TrimRight(certificateFault, `"`), serveOurs)
	case strings.Contains(detail, "does not look like a TLS handshake"):
		return fmt.Sprintf(`does not speak TLS; %s, or annotate the Function %s: "true"`, serveOurs, pkg.AnnotationInsecure)
	case strings.Contains(detail, "connection refused"):
		return "refuses the connection; start the function, or correct its endpoint"
	case hangUp.MatchString(detail) && c.target.Insecure:
		return "hangs up on plaintext; start it with --insecure, or call it over TLS"
	case hangUp.MatchString(detail):
		return "hangs up on the plane's certificate; " + serveOurs
	}
	return "cannot be reached: " + detail
}
