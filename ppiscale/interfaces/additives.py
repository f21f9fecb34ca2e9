"""What crystallographers add to a sample, by component id. Where these bind says little about an assembly."""

_BY_PURPOSE = {
    "salts and small acids": (
        "SO4 SO3 SUL PO4 PI IPS 2HP NO3 NO2 CO3 BCT SCN AZI CAC CAD BO3 BO4 NH4 NH2 ACT ACY ACE FMT CIT FLC "
        "TLA TAR SRT MLI MLA MLT LMR SIN OXL OXM BEZ TFA PPI BU3 URE GAI BET TMO"
    ),
    "cryoprotectants and solvents": (
        "GOL CRY EDO EGL MPD MRD PGO PGR PDO BU1 BU2 HEZ 1BO IPA EOH MOH TBU POL DMS DMF ACN CCN DIO DOX "
        "ETX MXE ETF HTO SUC TRE XYL MTL SOR NDS"
    ),
    "polyethers": (
        "PEG PGE PG0 PG4 PG5 PG6 1PE 2PE 1PG 7PE 12P 15P P33 P3G P4C P4G P6G PE3 PE4 PE5 PE8 PEU XPE AE3 AE4 "
        "TOE M2M ME2 DXE JEF PGF 33O"
    ),
    "buffers": "TRS TAM 144 BTB B3P MES EPE MPO PIN NHE CXS BCN IMD ETA TEA EDT 1PS T3A NES",
    "reducing agents and polyamines": "BME SEO HED DTT DTU DTV DTD TCE SPD SPM SPK PUT BEN BAM",
    "detergents and their stand-ins": (
        "BOG BNG BGL HSG SOG HTG B7G LMT LMU LMN DMU UMQ CM5 MA4 LDA DDQ C8E C10 CE9 CPS CPO SDS TRT OLA OLB "
        "OLC MPG HEX HP6 OCT D10 D12 UND C14 R16 LFA"
    ),
    "unidentified density": "UNX UNL UNK",
    # Cadmium and the heavy atoms for phasing are well coordinated at many crystal contacts.
    "ions": (
        "F CL BR IOD LI NA RB CS SR BA CD HG PT AU AG PB TL IR OS Y YT3 LA CE PR SM EU EU3 GD GD3 TB HO HO3 "
        "ER3 YB LU U1 IUM NCO IRI OHX MMC EMC XE KR"
    ),
}
ADDITIVES = frozenset(name for names in _BY_PURPOSE.values() for name in names.split())
