// Command idle is the program of a provider that does nothing, so that a test can act for it.
package main

import "time"

func main() { time.Sleep(time.Hour) }
