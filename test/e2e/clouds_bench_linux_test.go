package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/faults"
	"github.com/monoplane/monoplane/test/plugins"
)

const trustPolicy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}`

const fourOnAPlane = `
{apiVersion: s3.aws.upbound.io/v1beta2, kind: Bucket, metadata: {name: plane}, spec: {forProvider: {region: us-east-1}}}
---
{apiVersion: iam.aws.upbound.io/v1beta1, kind: Role, metadata: {name: plane}, spec: {forProvider: {assumeRolePolicy: '` + trustPolicy + `'}}}
---
{apiVersion: ec2.aws.upbound.io/v1beta1, kind: VPC, metadata: {name: plane}, spec: {forProvider: {region: us-east-1, cidrBlock: 10.0.0.0/16}}}
---
{apiVersion: ec2.aws.upbound.io/v1beta1, kind: Subnet, metadata: {name: plane}, spec: {forProvider: {region: us-east-1, cidrBlock: 10.0.1.0/24, vpcIdRef: {name: plane}}}}
`

const fourInTofu = `
provider "aws" {
  region                  = "us-east-1"
  access_key              = "dummy"
  secret_key              = "dummy"
  s3_use_path_style       = true
  skip_metadata_api_check = true
}
resource "aws_s3_bucket" "it" { bucket = "tofu" }
resource "aws_iam_role" "it" { assume_role_policy = jsonencode(` + trustPolicy + `) }
resource "aws_vpc" "it" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "it" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.1.0/24"
}
`

// BenchmarkAWS compares a look at four unchanged resources with `tofu plan` on the same four, by turns, on one moto and
// with one provider binary. A look is timed from asking the API server for it until its status arrives. Memory is
// resident memory at the end, with ten kinds active in both scopes, on a plane that installed the provider itself.
//
//	go test ./test/e2e -run '^$' -bench '^BenchmarkAWS$' -benchtime 5x
func BenchmarkAWS(b *testing.B) {
	var activate []string
	for _, kind := range strings.Fields("buckets.s3 roles.iam policies.iam vpcs.ec2 subnets.ec2 securitygroups.ec2 instances.rds queues.sqs topics.sns tables.dynamodb") {
		activate = append(activate, kind+".aws.*")
	}
	p, aws := startAWSPlane(b, activate, "--poll-interval", "1h")
	p.waitField(b, objectRef("pkg.monoplane.dev/v1alpha1", "TerraformProvider", "", "aws"), "10", "status", "activeKinds")
	objects := p.apply(b, "", fourOnAPlane)
	for _, object := range objects {
		p.lookAgain(b, p.waitSettled(b, object))
	}
	tofu := prepareTofu(b, p.proxy, aws)
	writes := len(aws.Writes())

	var looking, planning time.Duration
	plane := p.process.Process.Pid
	eventually(b, func() error {
		if running := faults.Children(plane); len(running) > 1 {
			return fmt.Errorf("the plugin that made the creates has not stopped: %d", running)
		}
		return nil
	})
	working := map[string][]int{"plane": {plane}, "plugins": faults.Children(plane), "moto": {aws.PID}}
	perLook := map[string]float64{}
	tally := func(sign float64) {
		perLook["requests/look"] += sign * float64(len(aws.Requests()))
		for name, pids := range working {
			perLook[name+"-cpu-ms/look"] += sign * cpuSeconds(b, pids...) * 1000
		}
	}
	for b.Loop() {
		tally(-1)
		looking += timeLooks(b, p, objects)
		tally(+1)
		planning += tofu("plan", "-detailed-exitcode")
	}
	if more := aws.Writes()[writes:]; len(more) > 0 {
		b.Fatalf("the checks changed something: %q", more)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(looking.Seconds()/float64(b.N), "s/look")
	b.ReportMetric(planning.Seconds()/float64(b.N), "s/tofu-plan")
	b.ReportMetric(planning.Seconds()/looking.Seconds(), "times-faster")
	for unit, total := range perLook {
		b.ReportMetric(total/float64(b.N), unit)
	}
	b.ReportMetric(statusMiB(b, "VmRSS", plane), "plane-MiB")
	b.ReportMetric(statusMiB(b, "VmHWM", plane), "plane-peak-MiB")
	b.ReportMetric(statusMiB(b, "VmRSS", faults.Children(plane)...), "plugins-MiB")
}

// prepareTofu creates the four resources, and returns a function that times a command.
func prepareTofu(b *testing.B, proxy *clouds.Proxy, aws *clouds.AWS) func(args ...string) time.Duration {
	dir := b.TempDir()
	noError(b, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(fourInTofu), 0o600))
	run := func(args ...string) time.Duration {
		command := exec.CommandContext(b.Context(), plugins.Tofu(b), args...)
		command.Dir, command.Env = dir, append(proxy.Env(), "HOME="+dir, "AWS_ENDPOINT_URL="+aws.URL)
		start := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("tofu %s: %v\n%s", args[0], err, output)
		}
		return time.Since(start)
	}
	run("init", "-plugin-dir", plugins.Dir(b, "aws"))
	run("apply", "-auto-approve")
	return run
}

func timeLooks(b *testing.B, p cloudPlane, objects []*unstructured.Unstructured) time.Duration {
	token := time.Now().Format(time.RFC3339Nano)
	var looks sync.WaitGroup
	for _, object := range objects {
		changes, err := p.resource(b, object).Watch(b.Context(), metav1.ListOptions{
			ResourceVersion: p.get(b, object).GetResourceVersion(), TimeoutSeconds: new(int64(patience.Seconds())),
		})
		noError(b, err)
		looks.Go(func() {
			defer changes.Stop()
			for change := range changes.ResultChan() {
				if current, ok := change.Object.(*unstructured.Unstructured); ok && fieldOf(current, "status", "lastHandledReconcileAt") == token &&
					conditionOf(current, "Synced").Status == "True" {
					return
				}
			}
			b.Errorf("no look at %s succeeded", nameOf(object))
		})
	}
	start := time.Now()
	for _, object := range objects {
		p.askForLook(b, object, token)
	}
	looks.Wait()
	return time.Since(start)
}
