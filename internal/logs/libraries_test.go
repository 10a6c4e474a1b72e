package logs

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"k8s.io/klog/v2"
)

func TestLibrariesAreQuietUnlessSomethingIsWrong(t *testing.T) {
	for debug, want := range map[bool]string{
		false: "WRN broken",
		true:  "DBG starting,WRN broken,DBG hung up,DBG stopping",
	} {
		var out strings.Builder
		libraries := Capture(New(&out, Text, debug))
		klog.Info("starting")
		klog.Background().V(4).Info("request body")
		klog.ErrorS(errors.New("disk full"), "broken")
		klog.ErrorS(context.Canceled, "hung up")
		libraries.Hush()
		klog.ErrorS(errors.New("connection closed"), "stopping")

		got := regexp.MustCompile(`[A-Z]{3}( [a-z]+\b)+`).FindAllString(strings.ReplaceAll(out.String(), " err=", "\n"), -1)
		if strings.Join(got, ",") != want {
			t.Errorf("with debug %t, got:\n%s", debug, &out)
		}
	}
}
