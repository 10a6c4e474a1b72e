package web

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	g := newGuard("127.0.0.1:7444")
	_, ticket, _ := strings.Cut(g.issueTicket(), "=")
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/token", g.redeem)
	type headers = map[string]string
	for _, test := range []struct {
		request, token string
		headers        headers
		want           int
	}{
		{"GET http://127.0.0.1:7444/", "", nil, http.StatusOK},
		{"GET http://127.0.0.1:7444/api/overview", g.token, headers{"Origin": "http://127.0.0.1:7444", "Sec-Fetch-Site": "same-origin"}, http.StatusOK},
		{"GET http://localhost:7444/api/overview", g.token, nil, http.StatusOK},
		{"GET http://127.0.0.1:7444/api/overview", "", nil, http.StatusUnauthorized},
		{"GET http://127.0.0.1:7444/api/overview", g.token[1:], nil, http.StatusUnauthorized},
		{"GET http://127.0.0.1:7444/api/overview?token=" + g.token, "", nil, http.StatusUnauthorized},
		{"GET http://rebound.example:7444/api/overview", g.token, nil, http.StatusForbidden},
		{"GET http://rebound.example:7444/", "", nil, http.StatusForbidden},
		{"GET http://127.0.0.1:7445/", "", nil, http.StatusForbidden},
		{"GET http://127.0.0.1:7444/api/overview", g.token, headers{"Origin": "http://127.0.0.1:8080"}, http.StatusForbidden},
		{"GET http://127.0.0.1:7444/api/overview", g.token, headers{"Origin": "null"}, http.StatusForbidden},
		{"GET http://127.0.0.1:7444/app.js", "", headers{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, http.StatusForbidden},
		{"GET http://127.0.0.1:7444/", "", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, http.StatusForbidden},
		{"GET http://127.0.0.1:7444/", "", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, http.StatusOK},
		{"POST http://127.0.0.1:7444/api/overview", g.token, nil, http.StatusMethodNotAllowed},
		{"GET http://127.0.0.1:7444/api/overview", ticket, nil, http.StatusUnauthorized},
		{"GET http://127.0.0.1:7444/token", "", nil, http.StatusUnauthorized},
		{"GET http://127.0.0.1:7444/token", ticket, nil, http.StatusOK},
		{"GET http://127.0.0.1:7444/token", ticket, nil, http.StatusUnauthorized},
	} {
		method, target, _ := strings.Cut(test.request, " ")
		request, answer := httptest.NewRequestWithContext(t.Context(), method, target, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+test.token)
		for name, value := range test.headers {
			request.Header.Set(name, value)
		}
		g.protect(mux).ServeHTTP(answer, request)
		if answer.Code != test.want || !strings.HasPrefix(answer.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s with %v: got %d and %v, want %d", test.request, test.headers, answer.Code, answer.Header(), test.want)
		}
	}
}

func TestAssetsParseNoHTMLAndFetchNothing(t *testing.T) {
	unwanted := regexp.MustCompile(`(inner|outer|Adjacent)HTML|document\.write|\beval\(|https?://\w`)
	err := fs.WalkDir(embedded, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := embedded.ReadFile(path)
		if found := unwanted.FindString(strings.ReplaceAll(string(text), "http://www.w3.org/2000/svg", "")); found != "" {
			t.Errorf("%s has %s", path, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
