//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/accrete/internal/rig"
)

func TestTokenFiles(t *testing.T) {
	for text, want := range map[string]string{
		"token,access,model,site,note\nhunter2,read,,,old\nhunter3,site,a*b,n,\n": "line 2 read ;line 3 site a*b;",
		"Token,Access,Model,Name\nhunter2,Predict,fraud-*,app\n":                  "app predict fraud-*;",
		"token,access,model\nhunter2,write,007\nhunter3,write,NA\n":               "line 2 write 007;line 3 write NA;",

		"token,access,prefix\nhunter2,write,fraud-\n": "call it model",
		"token,access,model\nhunter2,write,*-prod\n":  "a prefix that ends in *",
		"token,access,model\nhunter2,write":           "line 2: the row has 2 cells",
		"token,access,model\nhunter2,write,a,hunter3": "line 2",
		"token,access,name\nhunter2,write,hunter2\n":  "its secret as its name",
		"token,access\nwrite,hunter2\n":               "unknown access",
		"token,access\n\"hunter2,write\n":             "line 2",
		"hunter2,write\nhunter3,read\n":               "lists no tokens",
		"token,access\n":                              "lists no tokens",
		`[{"token": hunter2, "access": "write"}]`:     "tokens",
		`[{"token": "hunter2" "access": "write"}]`:    "tokens",
	} {
		path := filepath.Join(t.TempDir(), "tokens")
		rig.Must(t, os.WriteFile(path, []byte(text), 0o600))
		tokens, err := readTokens(path)
		got := ""
		for _, token := range tokens {
			got += fmt.Sprintf("%s %s %s;", token.Name, token.Access, token.Model)
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter") {
			t.Errorf("%q: got %s; want %s, and no secret", text, got, want)
		}
	}
}

func TestAChangedFileOfTokensIsRead(t *testing.T) {
	f := newFolder(t)
	f.write("tokens.csv", "token,access,name\nold,write,ci\n")
	url, stop := f.serve("--tokens tokens.csv")
	defer stop()
	nameOf := func(secret string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/v1/token", nil)
		rig.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+secret)
		response, err := http.DefaultClient.Do(request)
		rig.Must(t, err)
		defer func() { _ = response.Body.Close() }()
		var token struct{ Name string }
		rig.Must(t, json.NewDecoder(response.Body).Decode(&token))
		return token.Name
	}
	rig.Want(t, "at first", nameOf("old"), "ci")
	f.write("tokens.csv", "token,access,name\nnew,write,ci\n")
	for deadline := time.Now().Add(time.Minute); nameOf("old") != "" && time.Now().Before(deadline); {
		time.Sleep(pollEvery / 10)
	}
	rig.Want(t, "the old and the new", []string{nameOf("old"), nameOf("new")}, []string{"", "ci"})
}
