package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cli/cmdline"
	"example.com/accrete/internal/cli/remote"
	"example.com/accrete/internal/server"
	"example.com/accrete/tableio"
)

// tokenFlags is the ways of giving a server its tokens.
type tokenFlags struct {
	write, readOnly, path string

	loaded string // the file's contents before it was last read
}

func (f *tokenFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.write, "token", "",
		"the `SECRET` that allows everything (or "+remote.TokenVariable+", which other users cannot see)")
	flags.StringVar(&f.readOnly, "read-token", "", "the `SECRET` that only predicts and looks (or ACCRETE_READ_TOKEN)")
	flags.StringVar(&f.path, "tokens", "",
		"read more tokens from `FILE`, and again when it changes: a table of token, access, model, site and name")
}

func (f *tokenFlags) read() (tokens []server.Token, err error) {
	if f.path != "" {
		f.loaded = f.contents()
		if tokens, err = readTokens(f.path); err != nil {
			return nil, err
		}
	}
	for _, token := range []server.Token{
		{Name: "write", Access: server.Write, Secret: cmp.Or(f.write, os.Getenv(remote.TokenVariable))},
		{Name: "read", Access: server.Read, Secret: cmp.Or(f.readOnly, os.Getenv("ACCRETE_READ_TOKEN"))},
	} {
		if token.Secret == "" {
			continue
		}
		if tokens, err = addToken(tokens, token); err != nil {
			return nil, cmdline.Misuse("the %s token %v", token.Access, err)
		}
	}
	return tokens, nil
}

// watch has the server read the tokens again at SIGHUP, and when the file has changed. It polls the
// file's bytes, which also works where Kubernetes swaps a link, or a copy keeps the old time.
func (f *tokenFlags) watch(ctx context.Context, s *server.Server, hangups <-chan os.Signal) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for last := f.loaded; ; {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
		case <-ticker.C:
			previous := last
			if last = f.contents(); last == f.loaded || last != previous { // it may be half written
				continue
			}
		}
		s.ReloadTokens(ctx, f.read)
	}
}

const pollEvery = 500 * time.Millisecond

// contents returns the file's bytes, or nothing if it cannot be read twice, as with a pipe.
func (f *tokenFlags) contents() string {
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(f.path) // read reports the error
	return string(text)
}

func readTokens(path string) (tokens []server.Token, err error) {
	t, err := tableio.ReadFile(path, tableio.Options{Expect: []string{"token", "access"}, SkipBlank: true})
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return nil, cmdline.ExplainPath(err, "check the name given to --tokens")
	} else if err != nil { // what it quotes of the file may be a secret
		return nil, errors.New(quoted.ReplaceAllString(err.Error(), `"…"`))
	}
	if t.Column("token") == nil || t.Column("access") == nil || t.Len() == 0 {
		return nil, fmt.Errorf("%s lists no tokens; give it the header token,access,model,site and a row for each", path)
	}
	for _, c := range t.Columns {
		if likeScope.MatchString(c.Name) { // ignoring it would give each token every model
			return nil, fmt.Errorf("%s has the column %.40q; call it model, and end a prefix with *", path, c.Name)
		}
	}
	for row := range t.Len() {
		token := server.Token{
			Secret: textAt(t, "token", row), Access: server.Access(strings.ToLower(textAt(t, "access", row))),
			Model: textAt(t, "model", row), Site: textAt(t, "site", row),
			Name: cmp.Or(textAt(t, "name", row), fmt.Sprint("line ", t.Lines[row])),
		}
		if tokens, err = addToken(tokens, token); err != nil {
			return nil, fmt.Errorf("%s: line %d: the token %w", path, t.Lines[row], err)
		}
	}
	return tokens, nil
}

var (
	likeScope = regexp.MustCompile(`(?i)^(models|prefix|scope|model.?(name|prefix))`)
	quoted    = regexp.MustCompile(`"(\\.|[^"\\])*"`)
)

func textAt(t *accrete.Table, column string, row int) string {
	if c := t.Column(column); c != nil {
		return cell.Trim(c.Cell(row))
	}
	return ""
}

// addToken never quotes a secret in its error.
func addToken(tokens []server.Token, t server.Token) ([]server.Token, error) {
	t.Secret = strings.TrimSpace(t.Secret)
	forSite := t.Access == server.Site
	switch {
	case t.Secret == "" || strings.ContainsFunc(t.Secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("is blank, or has spaces or characters outside ASCII; make one with openssl rand -hex 24")
	case slices.ContainsFunc(tokens, func(other server.Token) bool { return other.Secret == t.Secret }):
		return nil, errors.New("is the same as another; give each its own secret")
	case t.Name == t.Secret && len(t.Secret) > len("write"):
		return nil, errors.New("has its secret as its name, which the audit log would show; give it another name")
	case !slices.Contains([]server.Access{server.Write, server.Read, server.Predict, server.Site}, t.Access):
		return nil, errors.New("has an unknown access; use write, read, predict or site")
	case forSite && (t.Model == "" || t.Site == ""):
		return nil, errors.New("is a site's; name its model and its site")
	case !forSite && t.Site != "":
		return nil, fmt.Errorf("has %s access, which is not a site's; leave its site blank", t.Access)
	case !forSite && strings.Contains(strings.TrimSuffix(t.Model, "*"), "*"):
		return nil, errors.New("has a * within its model; give a name, or a prefix that ends in *")
	}
	return append(tokens, t), nil
}
