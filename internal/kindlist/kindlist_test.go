package kindlist

import (
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

func sample() []Kind {
	kind := func(provider, group, name, plural, terraformType string) Kind {
		described := Of(provider, external.Shape{Group: group, Version: "v1", Kind: name, Plural: plural})
		described.TerraformType = terraformType
		return described
	}
	return []Kind{
		kind("gcp", "storage.gcp.example.org", "Bucket", "buckets", "google_storage_bucket"),
		kind("aws", "s3.aws.example.org", "BucketPolicy", "bucketpolicies", "aws_s3_bucket_policy"),
		kind("aws", "s3.aws.example.org", "Bucket", "buckets", "aws_s3_bucket"),
		kind("aws", "ec2.aws.example.org", "VPC", "vpcs", "aws_vpc"),
	}
}

func TestSearch(t *testing.T) {
	for words, want := range map[string]string{
		"":             "aws_vpc aws_s3_bucket aws_s3_bucket_policy google_storage_bucket",
		"BUCKET":       "aws_s3_bucket google_storage_bucket aws_s3_bucket_policy",
		"s3 policy":    "aws_s3_bucket_policy",
		"ec2.aws.m.ex": "aws_vpc",
		"queue":        "",
	} {
		var got []string
		for _, kind := range Search(sample(), strings.Fields(words)) {
			got = append(got, kind.TerraformType)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %q, want %q", words, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	for words, want := range map[string]string{
		"aws_s3_bucket":                "buckets.s3.aws.example.org",
		"s3 bucket":                    "buckets.s3.aws.example.org",
		"Bucket.s3.aws.example.org":    "buckets.s3.aws.example.org",
		"buckets.s3.aws.m.example.org": "buckets.s3.aws.example.org",
		"policy":                       "bucketpolicies.s3.aws.example.org",
		"bucket":                       "name one of them:\n  Bucket.s3.aws.example.org\n  Bucket.storage.gcp.example.org",
		"bukket":                       "did you mean Bucket?",
	} {
		kind, err := Choose(sample(), strings.Fields(words))
		if kind.Name != want && (err == nil || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%q gives %q and error %v, want %q", words, kind.Name, err, want)
		}
	}
}
