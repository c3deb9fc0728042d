agent_command: sh agent.sh
recon: false
