// Package manual reads the pages of the manual, for the tests that run them.
package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Page is the README or a page of docs.
type Page struct {
	Path   string // from the repository's root
	Prose  string // all that is outside the blocks
	Blocks []Block
}

// A Block is what lies between fences.
type Block struct {
	Language string
	Line     int // of the opening fence
	Lines    []string
}

// Parse divides a page's Markdown.
func Parse(path, text string) Page {
	page := Page{Path: path}
	var open *Block
	for i, line := range strings.Split(text, "\n") {
		switch language, fence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case fence && open == nil:
			open = &Block{Language: language, Line: i + 1}
		case fence:
			page.Blocks, open = append(page.Blocks, *open), nil
		case open != nil:
			open.Lines = append(open.Lines, line)
		default:
			page.Prose += line + "\n"
		}
	}
	return page
}

// CheckOutput returns an error unless the lines of the page's blocks of "output" are among
// those that its commands printed, in order. Three dots stand for any text. A number with a
// decimal point stands for any number, since those vary with the processor and the release.
func (p Page) CheckOutput(printed string) error {
	rest := strings.Split(printed, "\n")
	for _, b := range p.Blocks {
		if b.Language != "output" {
			continue
		}
		for i, shown := range b.Lines {
			if shown == "" {
				continue
			}
			pattern := patternOf(shown)
			at := slices.IndexFunc(rest, func(line string) bool { return pattern.MatchString(squeeze(line)) })
			if at < 0 {
				return fmt.Errorf("%s:%d: the commands did not print\n%s\nbut\n%s",
					p.Path, b.Line+1+i, shown, strings.Join(rest, "\n"))
			}
			rest = rest[at+1:]
		}
	}
	return nil
}

var quotedDecimal = regexp.MustCompile(`\d+\\\.\d+(e-\d+)?`)

func patternOf(shown string) *regexp.Regexp {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(squeeze(shown)), `\.\.\.`, ".*")
	return regexp.MustCompile("^" + quotedDecimal.ReplaceAllLiteralString(pattern, `\d[\d.e-]*`) + "$")
}

// squeeze drops the padding that lines up columns.
func squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }
