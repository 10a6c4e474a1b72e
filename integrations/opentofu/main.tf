terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

# The provider reads the kubeconfig that KUBE_CONFIG_PATH names.
resource "kubernetes_manifest" "wiki" {
  manifest = {
    apiVersion = "quickstart.example.org/v1alpha1"
    kind       = "Website"
    metadata   = { name = "wiki", namespace = "default" }
    spec       = { greeting = var.greeting }
  }

  wait {
    condition {
      type   = "Ready"
      status = "True"
    }
  }
}

variable "greeting" {
  default = "Look it up"
}
