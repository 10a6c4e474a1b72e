package credentials

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/google/go-containerregistry/pkg/authn"
)

// awsKeys is what STS answers in XML, and the container and instance services in JSON.
type awsKeys struct {
	ID     string `json:"AccessKeyId" xml:"AssumeRoleWithWebIdentityResult>Credentials>AccessKeyId"`
	Secret string `json:"SecretAccessKey" xml:"AssumeRoleWithWebIdentityResult>Credentials>SecretAccessKey"`
	Token  string `json:"Token" xml:"AssumeRoleWithWebIdentityResult>Credentials>SessionToken"`
}

func awsEndpoint(service, fallback string) string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_"+service), os.Getenv("AWS_ENDPOINT_URL"), fallback)
}

func (c *Cloud) ecr(ctx context.Context, host string) (authn.AuthConfig, error) {
	parts := ecrHost().FindStringSubmatch(host)
	fips, region, domain := parts[1], parts[2], strings.Replace(parts[3], "on.aws", "amazonaws.com", 1)
	keys, err := c.awsKeys(ctx, fmt.Sprintf("https://sts.%s.%s", region, domain))
	if err != nil {
		return authn.AuthConfig{}, err
	}
	const payload = "{}"
	address := awsEndpoint("ECR", fmt.Sprintf("https://%s.%s.%s", cmp.Or(strings.Replace(fips, "-", "ecr-", 1), "api.ecr"), region, domain))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(payload))
	if err != nil {
		return authn.AuthConfig{}, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken")
	sum := sha256.Sum256([]byte(payload))
	signer := aws.Credentials{AccessKeyID: keys.ID, SecretAccessKey: keys.Secret, SessionToken: keys.Token}
	if err := v4.NewSigner().SignHTTP(ctx, signer, request, hex.EncodeToString(sum[:]), "ecr", region, time.Now()); err != nil {
		return authn.AuthConfig{}, err
	}
	body, err := c.send(request)
	if err != nil {
		return authn.AuthConfig{}, err
	}
	var answer struct {
		AuthorizationData []struct{ AuthorizationToken string }
	}
	if decode(body, &answer) != nil || len(answer.AuthorizationData) == 0 {
		return authn.AuthConfig{}, errors.New("ECR answered with no token")
	}
	pair, err := base64.StdEncoding.DecodeString(answer.AuthorizationData[0].AuthorizationToken)
	user, password, _ := strings.Cut(string(pair), ":")
	return authn.AuthConfig{Username: user, Password: password}, err
}

// awsKeys looks where AWS's own tools do, in their order, but not in profiles.
func (c *Cloud) awsKeys(ctx context.Context, sts string) (keys awsKeys, err error) {
	container := os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")
	if task := os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); task != "" {
		container = "http://169.254.170.2" + task
	}
	switch {
	case os.Getenv("AWS_ACCESS_KEY_ID") != "":
		return awsKeys{ID: os.Getenv("AWS_ACCESS_KEY_ID"), Secret: os.Getenv("AWS_SECRET_ACCESS_KEY"), Token: os.Getenv("AWS_SESSION_TOKEN")}, nil
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		return c.webIdentityKeys(ctx, awsEndpoint("STS", sts))
	case container != "":
		return c.containerKeys(ctx, container)
	case strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true"):
		return keys, errors.New("no AWS identity is set up: give the service account a role")
	}
	return c.instanceKeys(ctx)
}

func (c *Cloud) webIdentityKeys(ctx context.Context, sts string) (keys awsKeys, err error) {
	token, err := tokenIn("AWS_WEB_IDENTITY_TOKEN_FILE")
	if err != nil {
		return keys, err
	}
	err = c.postForm(ctx, sts, url.Values{
		"Action": {"AssumeRoleWithWebIdentity"}, "Version": {"2011-06-15"}, "WebIdentityToken": {token},
		"RoleArn": {os.Getenv("AWS_ROLE_ARN")}, "RoleSessionName": {cmp.Or(os.Getenv("AWS_ROLE_SESSION_NAME"), "monoplane")},
	}, &keys)
	return keys, err
}

func (c *Cloud) containerKeys(ctx context.Context, address string) (keys awsKeys, err error) {
	token := os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN")
	if os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE") != "" {
		if token, err = tokenIn("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); err != nil {
			return keys, err
		}
	}
	return c.keysAt(ctx, address, http.Header{"Authorization": {token}})
}

func (c *Cloud) instanceKeys(ctx context.Context) (awsKeys, error) {
	// Off EC2 nothing answers, and that must not hold up a pull.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	service := strings.TrimSuffix(cmp.Or(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254"), "/")
	session, err := c.call(ctx, http.MethodPut, service+"/latest/api/token", http.Header{"X-Aws-Ec2-Metadata-Token-Ttl-Seconds": {"60"}})
	if err != nil {
		return awsKeys{}, err
	}
	roles, header := service+"/latest/meta-data/iam/security-credentials/", http.Header{"X-Aws-Ec2-Metadata-Token": {string(session)}}
	role, err := c.call(ctx, http.MethodGet, roles, header)
	if err != nil {
		return awsKeys{}, err
	}
	return c.keysAt(ctx, roles+strings.TrimSpace(string(role)), header)
}

func (c *Cloud) keysAt(ctx context.Context, address string, header http.Header) (keys awsKeys, err error) {
	body, err := c.call(ctx, http.MethodGet, address, header)
	if err == nil {
		err = decode(body, &keys)
	}
	return keys, err
}
