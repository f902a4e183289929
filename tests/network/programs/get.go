// Fetches each host's first page.
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
)

func main() {
	for _, host := range os.Args[1:] {
		page := []byte("failed\n")
		if reply, err := http.Get("http://" + host); err == nil {
			page, _ = io.ReadAll(reply.Body)
		}
		fmt.Printf("%s: %s", host, page)
	}
}
