package accrete_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const apiFile = "testdata/api.txt"

var writeAPI = flag.Bool("write-api", false, "rewrite "+apiFile+"; a released line must stay as it is")

func TestAPIIsAsListed(t *testing.T) {
	found := readAPI(t, os.DirFS("."))
	for _, leak := range found.leaks {
		t.Error(leak)
	}
	if *writeAPI {
		must(t, os.WriteFile(apiFile, []byte(strings.Join(found.lines, "\n")+"\n"), 0o644))
	}
	text, err := os.ReadFile(apiFile)
	must(t, err)
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(found.lines, line) {
			t.Errorf("gone or changed, which breaks programs: %s", line)
		}
	}
	for _, line := range found.lines {
		if !slices.Contains(listed, line) {
			t.Errorf("new; hide it, or promise it for good with -write-api: %s", line)
		}
	}
}

func TestEveryKindOfExportIsListed(t *testing.T) {
	got := readAPI(t, fstest.MapFS{
		"internal/h/h.go": {Data: []byte("package h; func Hidden() {}")},
		"cmd/c/main.go":   {Data: []byte("package main; func Hidden() {}")},
		"p/p_test.go":     {Data: []byte("package p; func Hidden() {}")},
		"p/p.go": {Data: []byte(`package p
			import ("io"; "m/internal/h")
			const A, b N = 1, 2
			var E = errors.New("wording may change")
			type N int
			type S struct { X, y int "tag"; N; F func(a, b int) error; z h.T }
			type I interface { io.Reader; M(n int) }
			type u struct{}
			func (s *S) M(w io.Writer, more ...N) (n int, err error)
			func (u) M()
			func Leak(h.T) *u`)},
	})
	want(t, "lines", got.lines, []string{
		"p: const A N = 1", "p: func Leak(h.T) *u", "p: method (*S) M(io.Writer, ...N) (int, error)",
		"p: type I interface{io.Reader; M(int)}", "p: type N int", "p: type S struct", "p: type S struct, F func(int, int) error",
		`p: type S struct, X int "tag"`, "p: type S struct, embedded N", "p: var E",
	})
	want(t, "leaks", got.leaks, []string{"p/p.go exposes h.T, which callers cannot name", "p/p.go exposes u, which callers cannot name"})
}

// An api is what a module's public packages export, a line for each thing.
type api struct {
	lines, leaks []string

	name string // of the file being read
	file *ast.File
}

func readAPI(t *testing.T, tree fs.FS) *api {
	a := new(api)
	eachSource(t, tree, func(name string, source []byte) {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		must(t, err)
		if a.name, a.file = name, file; file.Name.Name != "main" && !strings.Contains("/"+name, "/internal/") {
			ast.Inspect(file, a.visit)
		}
	})
	slices.Sort(a.lines)
	return a
}

func (a *api) add(parts ...string) {
	a.lines = append(a.lines, a.file.Name.Name+": "+strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " "))
}

func (a *api) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		a.addFunc(n)
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if s, ok := spec.(*ast.ValueSpec); ok {
				a.addValues(n.Tok, s)
			} else if s, ok := spec.(*ast.TypeSpec); ok && s.Name.IsExported() {
				a.addType(s)
			}
		}
	}
	return node == a.file
}

func (a *api) addFunc(f *ast.FuncDecl) {
	head := "func"
	if f.Recv != nil {
		receiver := types.ExprString(f.Recv.List[0].Type)
		if head = fmt.Sprintf("method (%s)", receiver); !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return
		}
	}
	if f.Name.IsExported() {
		a.add(head, f.Name.Name+strings.TrimPrefix(a.spell(f.Type), "func"))
	}
}

func (a *api) addValues(keyword token.Token, s *ast.ValueSpec) {
	for i, name := range s.Names {
		value := ""
		if keyword == token.CONST && i < len(s.Values) {
			value = "= " + types.ExprString(s.Values[i])
		}
		if name.IsExported() {
			a.add(keyword.String(), name.Name, a.spell(s.Type), value)
		}
	}
}

// addType gives a struct a line for each field, as it may gain some, but an
// interface only one, as it may not.
func (a *api) addType(s *ast.TypeSpec) {
	fields, ok := s.Type.(*ast.StructType)
	if !ok {
		a.add("type", s.Name.Name, a.spell(s.Type))
		return
	}
	a.add("type", s.Name.Name, "struct")
	for _, field := range fields.Fields.List {
		tag := ""
		if field.Tag != nil {
			tag = field.Tag.Value
		}
		if field.Names == nil {
			a.add("type", s.Name.Name, "struct, embedded", a.spell(field.Type), tag)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				a.add("type", s.Name.Name, "struct,", name.Name, a.spell(field.Type), tag)
			}
		}
	}
}

// spell writes a type without the names of its parameters, and notes what it leaks.
func (a *api) spell(typ ast.Expr) string {
	if typ == nil {
		return ""
	}
	ast.Inspect(typ, func(node ast.Node) bool {
		hidden := false
		switch n := node.(type) {
		case *ast.FuncType:
			dropNames(n.Params)
			dropNames(n.Results)
		case *ast.Ident:
			hidden = !n.IsExported() && types.Universe.Lookup(n.Name) == nil
		case *ast.SelectorExpr:
			hidden = a.isInternal(types.ExprString(n.X))
		}
		if hidden {
			a.leaks = append(a.leaks, fmt.Sprintf("%s exposes %s, which callers cannot name", a.name, types.ExprString(node.(ast.Expr))))
		}
		_, qualified := node.(*ast.SelectorExpr)
		return !qualified
	})
	return types.ExprString(typ)
}

func (a *api) isInternal(pkg string) bool {
	return slices.ContainsFunc(a.file.Imports, func(spec *ast.ImportSpec) bool {
		imported := strings.Trim(spec.Path.Value, `"`)
		return path.Base(imported) == pkg && strings.Contains(imported, "/internal/")
	})
}

func dropNames(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var bare []*ast.Field
	for _, field := range fields.List {
		bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
	}
	fields.List = bare
}
