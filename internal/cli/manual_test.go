package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/accrete/internal/cli/terminal"
	"example.com/accrete/internal/manual"
	"example.com/accrete/learners"
)

const repository = "../.."

func readRepository(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func findInRepository(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(repository), pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func readManual(t *testing.T) (pages []manual.Page) {
	t.Helper()
	docs := slices.Concat(findInRepository(t, "docs/*.md"), findInRepository(t, "docs/recipes/*.md"))
	for _, path := range append(docs, "README.md") {
		pages = append(pages, manual.Parse(path, readRepository(t, path)))
	}
	return pages
}

var (
	linkPattern    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	headingPattern = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchors   = regexp.MustCompile(`[^\pL\pN_ -]`)
	codePattern    = regexp.MustCompile("`([^`\n]+)`")
	flagPattern    = regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z-]*)`)
)

// anchors names the headings as GitHub does.
func anchors(p manual.Page) (names []string) {
	for _, heading := range headingPattern.FindAllStringSubmatch(p.Prose, -1) {
		names = append(names, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestManualLinksResolve(t *testing.T) {
	for _, page := range readManual(t) {
		for _, link := range linkPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(page.Prose, ""), -1) {
			target, anchor := page.Path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page.Path), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s: %v", page.Path, err)
			} else if anchor != "" && !slices.Contains(anchors(manual.Parse(target, readRepository(t, target))), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page.Path, target, anchor)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := readRepository(t, "README.md")
	for _, path := range findInRepository(t, "docs/*.md") {
		if !strings.Contains(readme, "]("+path+")") {
			t.Errorf("README.md has no link to %s", path)
		}
	}
}

// paramOf returns the learner's parameter that a flag sets, if any does.
func paramOf(flag *pflag.Flag) (name string) {
	for _, kind := range learners.All() {
		for _, p := range slices.Concat(kind.Params, kind.MergeParams) {
			if strings.HasPrefix(flag.Usage, p.Doc) && flag.Name == flagOf(p.Name) {
				return p.Name
			}
		}
	}
	return ""
}

func flagOf(param string) string { return strings.ReplaceAll(param, "_", "-") }

func TestNoParamIsHiddenByAnotherFlag(t *testing.T) {
	flags := newLearnCommand(new(terminal.Console)).Flags()
	for _, kind := range learners.All() {
		for _, p := range kind.Params {
			if paramOf(flags.Lookup(flagOf(p.Name))) != p.Name {
				t.Errorf("the %s learner's %s has the name of another flag", kind.Name, p.Name)
			}
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	reference := readRepository(t, "docs/commands.md")
	for _, cmd := range newRootCommand(new(terminal.Console)).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if paramOf(flag) == "" && !strings.Contains(reference, "`--"+flag.Name) {
				t.Errorf("docs/commands.md lacks --%s of %s", flag.Name, cmd.Name())
			}
		})
	}
	for _, kind := range learners.All() {
		page := readRepository(t, "docs/"+kind.Name+".md")
		for _, p := range slices.Concat(kind.Params, kind.MergeParams) {
			if !strings.Contains(page, "`--"+flagOf(p.Name)) && !strings.Contains(page, "`"+p.Name+"`") {
				t.Errorf("docs/%s.md lacks %s", kind.Name, p.Name)
			}
		}
	}
}

// Commands in prose, synopses and help cannot be run, but their flags must exist.
func TestMentionedFlagsExist(t *testing.T) {
	root := newRootCommand(new(terminal.Console))
	check := func(where, mention string) {
		for _, name := range unknownFlags(root, mention) {
			t.Errorf("%s: %q has the unknown flag --%s", where, mention, name)
		}
	}
	for _, cmd := range append(root.Commands(), root) {
		for line := range strings.Lines(cmd.Example) {
			check("the help of "+cmd.Name(), line)
		}
	}
	for _, page := range readManual(t) {
		if page.Path == "docs/benchmarks.md" { // whose flags are those of bench/run
			continue
		}
		for _, code := range codePattern.FindAllStringSubmatch(page.Prose, -1) {
			check(page.Path, code[1])
		}
		for _, b := range page.Blocks {
			for _, line := range b.Lines {
				if b.Language == "text" {
					check(page.Path, line)
				}
			}
		}
	}
}

// unknownFlags looks for each flag in the command that is named before it, or in
// all of them if the mention starts with a flag.
func unknownFlags(root *cobra.Command, mention string) (unknown []string) {
	for part := range strings.SplitSeq(mention, " | ") {
		if _, after, ok := strings.Cut(part, "accrete "); ok {
			part = after
		}
		first, _, _ := strings.Cut(part, " ")
		owners := slices.DeleteFunc(slices.Concat(root.Commands(), []*cobra.Command{root}), func(cmd *cobra.Command) bool {
			return cmd.Name() != first && !strings.HasPrefix(first, "--")
		})
		for _, flag := range flagPattern.FindAllStringSubmatch(part, -1) {
			has := func(cmd *cobra.Command) bool { return cmd.Flags().Lookup(flag[1]) != nil }
			if len(owners) > 0 && flag[1] != "help" && !slices.ContainsFunc(owners, has) {
				unknown = append(unknown, flag[1])
			}
		}
	}
	return unknown
}
