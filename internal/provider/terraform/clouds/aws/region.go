package aws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/clouds/aws/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
)

const regionField = "region"

// A partition is a set of regions with accounts of its own.
type partition struct {
	id string
	// prefix starts the names of its regions, and home is the one to use if none is named.
	prefix, home, domain string
}

var (
	commercial = partition{"aws", "", "us-east-1", "amazonaws.com"}
	// The first whose prefix fits is a region's partition.
	partitions = []partition{
		{"aws-cn", "cn-", "cn-northwest-1", "amazonaws.com.cn"},
		{"aws-us-gov", "us-gov-", "us-gov-west-1", "amazonaws.com"},
		{"aws-eusc", "eusc-", "eusc-de-east-1", "amazonaws.eu"},
		{"aws-iso", "us-iso-", "us-iso-east-1", "c2s.ic.gov"},
		{"aws-iso-b", "us-isob-", "us-isob-east-1", "sc2s.sgov.gov"},
		{"aws-iso-e", "eu-isoe-", "eu-isoe-west-1", "cloud.adc-e.uk"},
		{"aws-iso-f", "us-isof-", "us-isof-south-1", "csp.hci.ic.gov"},
		commercial,
	}
)

func partitionOf(region string) partition {
	return partitions[slices.IndexFunc(partitions, func(p partition) bool { return strings.HasPrefix(region, p.prefix) })]
}

// hints are what credentials tell about where they work.
type hints struct{ region, roleARN string }

// chooseRegion picks the region for signing in and for global services. It settles the partition, and nothing else
// about where a resource is.
func (a *account) chooseRegion(config external.Config, spec v1beta1.ProviderConfigSpec, from hints) error {
	endpoint := *cmp.Or(spec.Endpoint, &v1beta1.Endpoint{})
	if len(spec.AssumeRoleChain) > 0 {
		from.roleARN = spec.AssumeRoleChain[0].RoleARN
	}
	ofRole, _, _ := strings.Cut(strings.TrimPrefix(from.roleARN, "arn:"), ":")
	a.partition = partitionOf(cmp.Or(endpoint.SigningRegion, from.region))
	if at := slices.IndexFunc(partitions, func(p partition) bool { return p.id == cmp.Or(endpoint.PartitionID, ofRole) }); at >= 0 {
		a.partition = partitions[at]
	}
	if endpoint.SigningRegion != "" && partitionOf(endpoint.SigningRegion) != a.partition {
		return fmt.Errorf("spec.endpoint.signingRegion %s is not in the partition %s: name a region that is", endpoint.SigningRegion, a.partition.id)
	}
	// The control plane's own region has the nearest STS, and in a private network the only one.
	regions := []string{endpoint.SigningRegion, from.region, credentials.Inherit(config, "AWS_REGION")["AWS_REGION"], a.partition.home}
	a.settings.Arguments["region"] = regions[slices.IndexFunc(regions, func(r string) bool { return r != "" && partitionOf(r) == a.partition })]
	return nil
}
