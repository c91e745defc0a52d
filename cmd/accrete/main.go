// Accrete learns from streams of rows, and predicts with what it has learned.
// Run "accrete help" for its commands.
package main

import (
	"os"

	"example.com/accrete/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
