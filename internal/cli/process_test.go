//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/accrete/learners"
)

// A process is a running accrete that reads a pipe, and so cannot end by itself.
type process struct {
	folder
	cmd   *exec.Cmd
	stdin io.WriteCloser
	out   *bufio.Reader
}

func (f folder) start(line string) *process {
	f.t.Helper()
	p := &process{folder: f, cmd: f.command(line)}
	stdout, err := p.cmd.StdoutPipe()
	f.check(err)
	p.out = bufio.NewReader(stdout)
	p.stdin, err = p.cmd.StdinPipe()
	f.check(err)
	f.check(p.cmd.Start())
	return p
}

func (f folder) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (p *process) feed(lines []string) {
	p.t.Helper()
	_, err := io.WriteString(p.stdin, strings.Join(lines, ""))
	p.check(err)
}

// end sends a signal, and returns the exit status and all that was printed.
func (p *process) end(signal syscall.Signal) (int, string) {
	p.t.Helper()
	p.check(p.cmd.Process.Signal(signal))
	out, err := io.ReadAll(p.out)
	p.check(err)
	_ = p.cmd.Wait() // the status says more
	return p.cmd.ProcessState.ExitCode(), fmt.Sprint(string(out), p.cmd.Stderr)
}

// await polls for something that another process does to the folder.
func (f folder) await(what string, happened func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (f folder) awaitPredictions(rows int) {
	f.t.Helper()
	f.await("predictions", func() bool { return strings.Count(f.read("p.csv"), "\n") > rows })
}

// savedRows fails unless the model opens or does not exist.
func (f folder) savedRows() int {
	f.t.Helper()
	model, err := learners.Load(filepath.Join(f.dir, "m.acc"))
	if os.IsNotExist(err) {
		return 0
	}
	f.check(err)
	return int(model.Summary().Rows)
}

// stream writes all.csv and returns its lines, the header first.
func (f folder) stream(name string, rows int) []string {
	text := f.run(fmt.Sprintf("generate %s --rows %d", name, rows))
	f.write("all.csv", text)
	return slices.Collect(strings.Lines(text))
}

// wantUninterrupted compares m.acc and p.csv with those of one run on all.csv.
func (f folder) wantUninterrupted(flags string) {
	f.t.Helper()
	f.run("learn all.csv --model whole.acc --predictions whole.csv " + flags)
	f.wantSame("predictions while learning", f.read("p.csv"), f.read("whole.csv"))
	whole := f.run("predict all.csv --model whole.acc")
	f.wantSame("predictions afterwards", f.run("predict all.csv --model m.acc"), whole)
}

func (f folder) wantNoLeftovers() {
	f.t.Helper()
	if hidden, err := filepath.Glob(filepath.Join(f.dir, ".*")); err != nil || len(hidden) > 0 {
		f.t.Errorf("left behind %v (%v)", hidden, err)
	}
}

func TestTwoRunsEqualOne(t *testing.T) {
	for name, flags := range map[string]string{"agrawal": "--target label", "friedman": "--target target --delay 7"} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			lines := f.stream(name, 400)
			f.write("a.csv", strings.Join(lines[:234], ""))
			f.write("b.csv", lines[0]+strings.Join(lines[234:], ""))
			f.run("learn a.csv --model m.acc --predictions pa.csv " + flags)
			f.run("learn b.csv --model m.acc --predictions pb.csv")
			_, second, _ := strings.Cut(f.read("pb.csv"), "\n")
			f.write("p.csv", f.read("pa.csv")+second)
			f.wantUninterrupted(flags)
		})
	}
}

func TestResumingAfterKills(t *testing.T) {
	f := newFolder(t)
	lines := f.stream("recurring", 2400)
	const learn = "learn --target label --model m.acc --predictions p.csv --resume "
	for _, moment := range []struct {
		name, checkpoint string
		fed, predicted   int
		saved            int // at least
	}{
		{"at the start", "1ns", 100, -1, 0},
		{"before any checkpoint", "0", 200, 200, 0},
		{"as a checkpoint is written", "1ns", 300, 300, 0},
		{"after a checkpoint, with rows in hand", "1ns", 1900, 0, 1000},
		{"with predictions ahead of the checkpoint", "0", 2100, 2100, 0},
	} {
		p := f.start(learn + "--checkpoint " + moment.checkpoint)
		p.feed(lines[:1+moment.fed])
		f.awaitPredictions(moment.predicted)
		f.await("a checkpoint", func() bool { return moment.saved == 0 || f.savedRows() >= moment.saved })
		if status, out := p.end(syscall.SIGKILL); status != -1 {
			t.Fatalf("%s: ended by itself with status %d: %s", moment.name, status, out)
		}
		t.Logf("killed %s, with %d rows saved", moment.name, f.savedRows())
	}
	f.write(".m.acc.tmp-AAAAAAAA", "half a checkpoint")
	f.run(learn + "all.csv")
	f.wantUninterrupted("--target label")
	f.wantNoLeftovers()
}

func TestSignalsSave(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			f := newFolder(t)
			const flags = "--target label --batch 16" // so that the signal finds a batch incomplete
			lines := f.stream("sea", 200)
			p := f.start("learn --model m.acc --predictions p.csv " + flags)
			p.feed(lines[:1+120])
			f.awaitPredictions(120)
			status, out := p.end(signal)
			saved := strings.Contains(out, "interrupted after 120 rows, saved in m.acc")
			if status != exitFailure || !strings.Contains(out, "Learned 120 rows") || !saved {
				t.Errorf("status %d: %s", status, out)
			}
			f.run("learn all.csv --model m.acc --predictions p.csv --resume")
			f.wantUninterrupted(flags)
		})
	}
}

func TestSignalDoesNotWaitForASlowGP(t *testing.T) {
	f := newFolder(t)
	rows := "a,b,y\n"
	for i := range 2048 { // a table with no labels, which is quick, and then one that takes minutes
		rows += fmt.Sprintf("%d,%d,", i*37%1009, i*61%997)
		if i >= 1024 {
			rows += fmt.Sprint("class", i*i%89)
		}
		rows += "\n"
	}
	f.write("all.csv", rows)
	p := f.start("learn all.csv --learner gp --target y --goal classify --inducing 300 --model m.acc --predictions p.csv")
	f.awaitPredictions(1000)
	time.Sleep(grace) // for the second table to begin
	if _, out := p.end(syscall.SIGTERM); !strings.Contains(out, "interrupted after 1,024 rows") || f.savedRows() != 1024 {
		t.Errorf("saved %d rows: %s", f.savedRows(), out)
	}
}

func TestSignalWhileSkippingKeepsThePredictions(t *testing.T) {
	f := newFolder(t)
	lines := f.stream("sea", 8000)
	f.run("learn all.csv --target label --preset fast --model m.acc --predictions p.csv")
	want := f.read("p.csv")

	p := f.start("learn --model m.acc --predictions p.csv --resume")
	p.feed(lines[:7900]) // more than the pipe holds, so skipping has begun when this returns
	if status, out := p.end(syscall.SIGTERM); status != exitFailure || !strings.Contains(out, "interrupted after 0 rows") {
		t.Errorf("status %d: %s", status, out)
	}
	f.wantSame("predictions", f.read("p.csv"), want)
}

func TestNamedPipeWithNoWriterHoldsNothingUp(t *testing.T) {
	f := newFolder(t)
	lines := f.stream("sea", 10)
	first, second := filepath.Join(f.dir, "first"), filepath.Join(f.dir, "second")
	f.check(errors.Join(syscall.Mkfifo(first, 0o666), syscall.Mkfifo(second, 0o666)))
	p := f.start("learn first second --target label --model m.acc --checkpoint 200ms")
	f.write("first", strings.Join(lines, ""))
	f.await("a checkpoint", func() bool { return f.savedRows() == 10 })
	if status, out := p.end(syscall.SIGTERM); status != exitFailure {
		t.Errorf("status %d: %s", status, out)
	}
}

func TestIdlePipeIsSavedAndLocked(t *testing.T) {
	f := newFolder(t)
	lines := f.stream("sea", 30)
	p := f.start("learn --target label --model m.acc --checkpoint 200ms")
	for _, part := range [][2]int{{0, 11}, {11, 12}} {
		p.feed(lines[part[0]:part[1]])
		f.await("a checkpoint", func() bool { return f.savedRows() == part[1]-1 })
	}

	f.check(os.Symlink("m.acc", filepath.Join(f.dir, "link.acc")))
	for _, name := range []string{"m.acc", "link.acc"} {
		rival := f.command("learn all.csv --model " + name)
		err := rival.Run()
		if rival.ProcessState.ExitCode() != exitFailure || !strings.Contains(fmt.Sprint(rival.Stderr),
			"another process is learning") {
			t.Errorf("a second process on %s: %v: %s", name, err, rival.Stderr)
		}
	}
	f.run("predict all.csv --model m.acc")

	p.end(syscall.SIGKILL)
	f.run("learn all.csv --model m.acc --resume")
	if rows := f.savedRows(); rows != 30 {
		t.Errorf("the model has %d rows, want 30", rows)
	}
}

func TestPredictAnswersEachRowOfASlowPipe(t *testing.T) {
	f := newFolder(t)
	lines := f.stream("sea", 50)
	f.run("learn all.csv --target label --model m.acc")
	want := slices.Collect(strings.Lines(f.run("predict all.csv --model m.acc")))

	p := f.start("predict --model m.acc")
	p.feed(lines[:1])
	for i := range 4 {
		if i != 1 { // the header is answered with the first row
			p.feed(lines[max(i, 1):][:1])
		}
		got, err := p.out.ReadString('\n')
		f.check(err)
		f.wantSame("answer", got, want[i])
	}
	f.check(p.stdin.Close())
	f.check(p.cmd.Wait())
}

func TestBrokenConnectionIsAFailure(t *testing.T) {
	for _, err := range []error{
		&net.OpError{Op: "write", Err: os.NewSyscallError("write", syscall.EPIPE)},
		&os.PathError{Op: "write", Path: "fifo", Err: syscall.EPIPE},
	} {
		if isClosedOutput(err) {
			t.Errorf("%v would end a command with status 0", err)
		}
	}
}

func TestClosedOutput(t *testing.T) {
	f := newFolder(t)
	f.stream("sea", 50)
	f.run("learn all.csv --target label --model m.acc")
	for line, want := range map[string]int{
		"generate sea --rows 1000000000":              exitOK,
		"predict all.csv --model m.acc":               exitOK,
		"inspect m.acc --json":                        exitOK,
		"learn all.csv --model m.acc --predictions -": exitFailure, // as the rows were not learned
	} {
		read, write, err := os.Pipe()
		f.check(err)
		f.check(read.Close())
		cmd := f.command(line)
		cmd.Stdout = write
		err = cmd.Run()
		f.check(write.Close())
		if quiet := fmt.Sprint(cmd.Stderr) == ""; cmd.ProcessState.ExitCode() != want || quiet != (want == exitOK) {
			t.Errorf("%s: %v, want status %d: %s", line, err, want, cmd.Stderr)
		}
	}
}
