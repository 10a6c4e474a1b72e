// Package tether keeps the processes that tests start from outliving them.
package tether
