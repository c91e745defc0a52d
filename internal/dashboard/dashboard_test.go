package dashboard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/accrete/internal/rig"
)

func TestOnlyItsFilesAreServed(t *testing.T) {
	for request, answer := range map[string][2]any{
		"GET /":                        {200, "text/html"},
		"GET /assets/app/dashboard.js": {200, "text/javascript"},
		"GET /assets/page.css":         {200, "text/css"},
		"GET /assets/":                 {404, "text/plain"},
		"GET /assets/app/":             {404, "text/plain"},
		"GET /assets/uplot":            {404, "text/plain"},
		"GET /assets/absent.js":        {404, "text/plain"},
		"GET /v1/models":               {404, "text/plain"},
		"POST /":                       {405, "text/plain"},
	} {
		method, path, _ := strings.Cut(request, " ")
		w := httptest.NewRecorder()
		Handler().ServeHTTP(w, httptest.NewRequest(method, path, nil))
		mediaType, _, _ := strings.Cut(w.Header().Get("Content-Type"), ";")
		rig.Want(t, request, [2]any{w.Code, mediaType}, answer)
		sent := w.Header().Get("Content-Security-Policy")
		if w.Code == http.StatusOK && (!strings.HasPrefix(sent, "default-src 'none'") || strings.Contains(sent, "unsafe")) {
			t.Errorf("%s: the policy is %q", request, sent)
		}
	}
}
