# GoogleCloudPlatform/gke-managed-certs v1.2.12
networking.gke.io ManagedCertificate:
  new: {want: Pending, subresource: false}
  provisioning: {want: Pending, status: {certificateStatus: Provisioning, domainStatus: [{domain: a.example.com, status: Active}, {domain: b.example.com, status: Provisioning}]}}
  not in DNS: {want: Degraded, like: provisioning, status: {domainStatus: [{domain: a.example.com, status: FailedNotVisible}]}}
  active: {want: Ready, status: {certificateStatus: Active, domainStatus: [{domain: a.example.com, status: Active}]}}
  failed: {want: Degraded, status: {certificateStatus: ProvisioningFailedPermanently}}
