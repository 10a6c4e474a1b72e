package logs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/runner"
)

// A Request says which log to print, and how much of it.
type Request struct {
	Name   Name
	Follow bool
	// Tail is how many of the last lines are wanted; a negative number means all.
	Tail int64
	// Namespaces are where, in a cluster, the package's pods may be.
	Namespaces []string
}

// A stream is an open log.
type stream struct {
	io.ReadCloser
	// pod is empty unless the log is a pod's.
	kind, pod string
}

// Print copies a package's log to a writer. Where several pods run it, each line names its pod.
func Print(ctx context.Context, client kubernetes.Interface, request Request, to io.Writer) error {
	core, err := client.Discovery().ServerResourcesForGroupVersion("v1")
	if err != nil {
		return err
	}
	open := request.openFile
	if slices.ContainsFunc(core.APIResources, func(resource metav1.APIResource) bool { return resource.Name == "pods" }) {
		open = request.openPods
	}
	var streams []stream
	var failure error
	for _, kind := range []string{Provider, Function} {
		if request.Name.Kind == "" || request.Name.Kind == kind {
			opened, err := open(ctx, client, Name{Kind: kind, Package: request.Name.Package})
			streams, failure = append(streams, opened...), cmp.Or(failure, err)
		}
	}
	defer func() {
		for _, stream := range streams {
			_ = stream.Close()
		}
	}()
	switch {
	case len(streams) == 0:
		return cmp.Or(failure, fmt.Errorf("%s has no log: see in 'kubectl get pkg' whether it runs; what is built in writes to the plane's own log", request.Name))
	case streams[0].kind != streams[len(streams)-1].kind:
		return fmt.Errorf("%[1]s is both a Provider and a Function: write provider/%[1]s or function/%[1]s", request.Name)
	case len(streams) == 1:
		_, err := io.Copy(to, streams[0])
		return err
	}
	return interleave(streams, to)
}

func (r Request) openFile(ctx context.Context, client kubernetes.Interface, name Name) ([]stream, error) {
	body, err := client.CoreV1().RESTClient().Get().AbsPath(name.path(r.Follow)).Param("tailLines", strconv.FormatInt(r.Tail, 10)).Stream(ctx)
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return []stream{{ReadCloser: body, kind: name.Kind}}, nil
}

// openPods returns the first failure, which matters only if nothing could be opened.
func (r Request) openPods(ctx context.Context, client kubernetes.Interface, name Name) (streams []stream, failure error) {
	label := map[string]string{Provider: runner.LabelProvider, Function: runner.LabelFunction}[name.Kind]
	options := &corev1.PodLogOptions{Container: v1beta1.RuntimeContainer, Follow: r.Follow}
	if r.Tail >= 0 {
		options.TailLines = &r.Tail
	}
	for _, namespace := range r.Namespaces {
		pods, err := client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: label})
		if failure = cmp.Or(failure, err); err != nil {
			continue
		}
		for _, pod := range pods.Items {
			// Older releases of Crossplane put another name than the package's in the label.
			if pod.Labels[label] != name.Package && runner.Stem(pod.Labels[runner.LabelRevision]) != name.Package {
				continue
			}
			if body, err := client.CoreV1().Pods(namespace).GetLogs(pod.Name, options).Stream(ctx); err != nil {
				failure = err
			} else {
				streams = append(streams, stream{ReadCloser: body, kind: name.Kind, pod: pod.Name})
			}
		}
	}
	return streams, failure
}

func interleave(streams []stream, to io.Writer) error {
	var writing sync.Mutex
	var copying sync.WaitGroup
	failures := make([]error, len(streams))
	for i, stream := range streams {
		copying.Go(func() {
			lines := bufio.NewScanner(stream)
			lines.Buffer(nil, maxFile)
			for failures[i] == nil && lines.Scan() {
				writing.Lock()
				_, failures[i] = fmt.Fprintf(to, "[%s] %s\n", stream.pod, lines.Bytes())
				writing.Unlock()
			}
			failures[i] = cmp.Or(failures[i], lines.Err())
		})
	}
	copying.Wait()
	return errors.Join(failures...)
}
